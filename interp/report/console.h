// Where text goes.
#pragma once

#include <string>
#include <string_view>

namespace doppio {

class Console {
 public:
  virtual ~Console() = default;
  virtual void write(std::string_view text) = 0;
  virtual void write_error(std::string_view text) = 0;
  // A line that the next output replaces. Only a terminal shows it.
  virtual void show_progress(std::string_view /*text*/) {}
  virtual void flush() {}

  void line(std::string_view text) {
    write(text);
    write("\n");
  }
};

// Thrown when standard output can no longer be written, as when its pipe has been closed.
struct OutputLost : std::exception {
  explicit OutputLost(int cause) : cause(cause) {}
  int cause;  // An `errno`.
};

class StandardConsole final : public Console {
 public:
  StandardConsole();
  void write(std::string_view text) override;
  void write_error(std::string_view text) override;
  void show_progress(std::string_view text) override;
  void flush() override;

 private:
  void erase_progress();
  bool errors_on_terminal_;
  bool progress_shown_ = false;
};

// Keeps both streams, in the order in which they were written.
class CapturingConsole final : public Console {
 public:
  void write(std::string_view more) override { text += more; }
  void write_error(std::string_view more) override { text += more; }
  std::string text;
};

}  // namespace doppio
