// The harness's main promise: a lesson passes only if it compared values, and nothing went wrong.
#include "../../common/sample/src/lesson_verdict.hpp"

#include <gmock/gmock.h>

#include <shakedown/check.hpp>

namespace shakedown {
namespace {

const Failure cuda_failure = Failure(Cause::cuda_error, "a call failed").with_error(700);
const Failure mismatch(Cause::wrong_result, "2 is not 3");

TEST(LessonVerdict, PassesOnlyIfValuesWereComparedAndNothingWentWrong) {
  for (unsigned bits = 0; bits < 16; ++bits) {
    LessonRecord record;
    record.values_compared = bits & 1U;
    if ((bits & 2U) != 0) record.first_failure = cuda_failure;
    if ((bits & 4U) != 0) record.thrown_failure = mismatch;
    if ((bits & 8U) != 0) record.exception = "";
    EXPECT_EQ(judge_lesson(record).status, bits == 1 ? Status::passed : Status::failed) << bits;
  }
}

TEST(LessonVerdict, NothingComparedIsNoVerdict) { EXPECT_EQ(judge_lesson({}).cause, Cause::no_verdict); }

TEST(LessonVerdict, AnExceptionIsACrash) {
  const Result result = judge_lesson({1, {}, {}, "out of range"});
  EXPECT_EQ(result.cause, Cause::crash);
  EXPECT_EQ(result.message, "the lesson threw: out of range");
}

TEST(LessonVerdict, ASwallowedErrorIsReportedAndNotWhatFollowedFromIt) {
  EXPECT_EQ(judge_lesson({1, cuda_failure, {}, {}}).error, 700);
  EXPECT_EQ(judge_lesson({1, cuda_failure, mismatch, {}}).cause, Cause::cuda_error);
  EXPECT_EQ(judge_lesson({0, cuda_failure, {}, "out of range"}).cause, Cause::cuda_error);
}

// The record of the first failure lasts as long as its process, so this runs in a new one.
TEST(LessonVerdict, AnErrorInADestructorFailsTheLesson) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto lesson = [] {
    CUDA_CHECK_NOTHROW(cudaErrorInvalidResourceHandle);
    const Result result = judge_lesson({1, first_failure(), {}, {}});
    std::fputs(verdict_line(result).c_str(), stderr);
    std::exit(exit_code_for(result.status));
  };
  EXPECT_EXIT(lesson(), testing::ExitedWithCode(exit_failed), "FAILED: .* gave cudaErrorInvalidResourceHandle");
}

}  // namespace
}  // namespace shakedown
