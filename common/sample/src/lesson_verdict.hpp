// Decides whether a lesson passed, from a record of what happened while it ran.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <shakedown/result.hpp>

namespace shakedown {

struct LessonRecord {
  std::size_t values_compared = 0;
  std::optional<Failure> first_failure;   // of any check, even if the lesson or a destructor caught it
  std::optional<Failure> thrown_failure;  // that ended the lesson
  std::optional<std::string> exception;   // the text of any other exception that ended it
};

Result judge_lesson(const LessonRecord& record);

}  // namespace shakedown
