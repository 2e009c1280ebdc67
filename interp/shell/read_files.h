// The files that a session was told to read, each with those that it read in turn, for `reload`.
// A file has changed if its bytes have, whatever its time says.
#pragma once

#include "support/containers.h"
#include "support/name.h"
#include "support/source.h"

namespace doppio {

class ReadFiles {
 public:
  struct File {
    std::string absolute;
    const SourceFile* source;
    bool change_told = false;
  };
  struct Root {
    std::vector<File> files;       // The first is the one that was asked for.
    std::vector<Name> features{};  // What they provided.
  };

  // A file that is not outermost belongs to the last one that was.
  void record(std::string absolute, const SourceFile& source, bool is_outermost);
  void record_feature(Name feature);
  // Those with a file that has changed, in the order in which they were read.
  [[nodiscard]] std::vector<Root> changed() const;
  // The names of the changed files that it has not given before.
  std::vector<std::string> take_news();

 private:
  std::vector<Root> roots_;
};

}  // namespace doppio
