#include "lesson_verdict.hpp"

namespace shakedown {

Result judge_lesson(const LessonRecord& record) {
  // Later errors mostly follow from the first, so the first is the one to report.
  if (record.first_failure) return record.first_failure->result();
  if (record.thrown_failure) return record.thrown_failure->result();
  Result result;
  if (record.exception) {
    result.fail(Cause::crash, "the lesson threw: " + *record.exception);
  } else if (record.values_compared == 0) {
    result.fail(Cause::no_verdict, "the lesson compared no values with a reference");
  } else {
    result.pass();
  }
  return result;
}

}  // namespace shakedown
