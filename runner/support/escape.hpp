// Text from users and child processes stays text, wherever it is put.
#pragma once

#include <string>
#include <string_view>

namespace shakedown {

// Valid UTF-8, in which control characters but newline and tab, and bytes that are no UTF-8, are written as \xNN.
std::string printable(std::string_view text);
// The same, with newlines and tabs as spaces.
std::string one_line(std::string_view text);
// For an element's content or an attribute's value.
std::string xml_text(std::string_view text);
std::string xml_attribute(std::string_view text);
// One line of Markdown, in which nothing is markup.
std::string markdown_text(std::string_view text);
// Every line, printable, after `margin`: so that none can pass for one of ours.
std::string with_margin(std::string_view text, std::string_view margin);
// One word for a shell. It is plain POSIX unless the text holds something unprintable, which needs $'...'.
std::string shell_word(std::string_view text);
// The same for any POSIX shell, and not for people: unprintable bytes stay as they are.
std::string posix_word(std::string_view text);

}  // namespace shakedown
