// The `options` object of a saved report.
#pragma once

#include "report/run_options.hpp"
#include "support/document.hpp"

namespace shakedown {

Json options_json(const RunOptions& options);
// `json` is a part of `file`. A field that is left out keeps its default.
RunOptions options_from_json(const Document& file, const Json& json);

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace shakedown
