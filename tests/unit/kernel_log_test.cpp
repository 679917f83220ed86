#include "machine/kernel_log.hpp"

#include <gtest/gtest.h>

#include "random_text.hpp"

namespace shakedown {
namespace {

using MessageKind = KernelMessage::Kind;

TEST(KernelLog, KeepsTheDriversErrorsAndNothingElse) {
  const KernelLog log = parse_kernel_log(
      "4,1,10,-;NVRM: loading NVIDIA UNIX x86_64 Kernel Module  580.95.05\n"
      "4,2,20,-;iwlwifi 0000:00:14.3: Direct firmware load for iwl.bin failed with error -2\n"
      "4,3,30,-;nvidia 0000:01:00.0: Direct firmware load for nvidia/550.76/gsp_ga10x.bin failed with error -2\n"
      " SUBSYSTEM=pci\n"
      "4,4,40,-;NVRM: Xid (PCI:0000:01:00): 119, pid=1, Timeout; waiting\n"
      "4,5,50,-;NVRM: The NVIDIA GPU 0000:b3:00.0\\x0aNVRM: has fallen off the bus\n");
  ASSERT_EQ(log.size(), 3U);
  EXPECT_EQ(log[0].kind, MessageKind::firmware_missing);
  EXPECT_EQ(log[1].xid, 119);
  EXPECT_EQ(log[2].kind, MessageKind::fell_off_the_bus);
  EXPECT_EQ(log[2].text, "NVRM: The NVIDIA GPU 0000:b3:00.0 NVRM: has fallen off the bus");
}

TEST(KernelLog, ARareXidOutlastsAFloodOfOthersAndOfNoise) {
  std::mt19937 random(12);
  std::string records = "4,1,1,-;NVRM: Xid (PCI:0000:01:00): 48, a double bit error\n";
  for (int i = 0; i < 500; ++i) {
    records +=
        random_text(random, false) + "\n4,1,1,-;NVRM: Xid (PCI:0000:01:00): 13, number " + std::to_string(i) + "\n";
  }
  const KernelLog log = parse_kernel_log(records);
  ASSERT_EQ(log.size(), 4U);
  EXPECT_EQ(log.front().xid, 48);
  EXPECT_EQ(log.back().text, "NVRM: Xid (PCI:0000:01:00): 13, number 499");
}

}  // namespace
}  // namespace shakedown
