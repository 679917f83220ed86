// What the web pages share.
#pragma once

#include <string>

namespace shakedown {

// `title` is plain text, and `body` is HTML.
std::string html_document(const std::string& title, const std::string& body);

}  // namespace shakedown
