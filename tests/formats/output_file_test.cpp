#include "formats/output_file.hpp"

#include <fcntl.h>

#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Output = InScratchFolder;

TEST_F(Output, ReplacesAFileOnlyOnCommit) {
  constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(save("out.csv", "old"), kPrivate);
  formats::OutputFile file("out.csv", {});
  file.write("new");
  EXPECT_EQ(load("out.csv"), "old");
  EXPECT_EQ(file.commit(), "out.csv");
  EXPECT_EQ(load("out.csv"), "new");
  EXPECT_EQ(fs::status("out.csv").permissions(), kPrivate);
  EXPECT_THAT(files(), ElementsAre("out.csv"));
}

TEST_F(Output, LeavesNothingWithoutACommit) {
  formats::OutputFile("out.csv", {}).write("half");
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Output, APartialFileHasItsOwnName) {
  formats::OutputFile file(save("out.csv", "old"), {});
  file.write("half");
  EXPECT_EQ(file.commit(/*is_partial=*/true), "out.partial.csv");
  EXPECT_EQ(load("out.partial.csv"), "half");
  EXPECT_EQ(load("out.csv"), "old");
}

TEST_F(Output, WritesThroughALink) {
  fs::create_symlink(save("real.csv", "old"), "link.csv");
  formats::OutputFile file("link.csv", {});
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink("link.csv"));
  EXPECT_EQ(load("real.csv"), "new");
}

TEST_F(Output, ARedirectedDescriptorIsWrittenInPlace) {
  const int descriptor = open(save("log", "before ").c_str(), O_WRONLY | O_APPEND);
  formats::OutputFile file("/dev/fd/" + std::to_string(descriptor), {});
  file.write("after");
  file.commit(/*is_partial=*/true);
  close(descriptor);
  EXPECT_EQ(load("log"), "before after");
}

TEST_F(Output, WhatCannotBeWrittenIsRefusedAtOnce) {
  fs::create_symlink(save("in.csv", "data"), "link.csv");
  fs::create_hard_link("in.csv", "twin.csv");
  for (const BadInput& bad :
       std::vector<BadInput>{{"./in.csv", "it would replace the input in.csv"},
                             {"link.csv", "it would replace the input"},
                             {"twin.csv", "it would replace the input"},
                             {"a.csv", "it would replace the input a.partial.csv"},
                             {".", "it is a folder"},
                             {"absent/out.csv", "absent/out.csv: No such file or directory"},
                             {std::string(300, 'a'), "File name too long"}}) {
    EXPECT_THAT(
        refusal([&] { const formats::OutputFile file(bad.text, {"in.csv", "a.partial.csv"}); }),
        HasSubstr(bad.message));
  }
}

TEST_F(Output, AFullDiskIsTheMachinesFault) {
  formats::OutputFile file("/dev/full", {});
  file.write("held in the buffer");
  EXPECT_THROW(file.commit(), MachineError);
}

}  // namespace
}  // namespace swarmfit
