// Judges a sample by what it was seen to do: whether its needs are exact, and whether it notices a fault.
#pragma once

#include <vector>

#include "discover.hpp"
#include "journal.hpp"

namespace shakedown {

// Fails a pass if the sample used what it doesn't declare, or needs what it never used.
void audit_needs(const Program& program, const JournalEntries& journal, Result& result);

// To fail each kind of call that the program made, and to drop each kind of launch and copy.
std::vector<Fault> faults_for(const JournalEntries& journal);

// Turns the verdict of a run with a fault into the verdict on the sample, which passes if that run failed.
void audit_fault(const JournalEntries& journal, Result& result);

}  // namespace shakedown
