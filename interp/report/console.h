// Where text goes.
#pragma once

#include <string>
#include <string_view>

namespace doppio {

enum class Colour { Plain, Bold, Red, Green, Yellow, Cyan };

// The terminal's escape sequence; that of `Plain` ends the others.
std::string_view colour_code(Colour colour);
// With `Plain`, the text as it is.
std::string painted(std::string_view text, Colour colour);

class Console {
 public:
  virtual ~Console() = default;
  virtual void write(std::string_view text) = 0;
  virtual void write_error(std::string_view text) = 0;
  // A line that the next output replaces. Only a terminal shows it.
  virtual void show_progress(std::string_view /*text*/) {}
  virtual void flush() {}
  [[nodiscard]] virtual bool colours_output() const { return false; }
  [[nodiscard]] virtual bool colours_errors() const { return false; }

  void line(std::string_view text, Colour colour = Colour::Plain) {
    if (colours_output()) {
      write(painted(text, colour));
    } else {
      write(text);
    }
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
  [[nodiscard]] bool colours_output() const override { return colours_output_; }
  [[nodiscard]] bool colours_errors() const override { return colours_errors_; }

 private:
  void erase_progress();
  bool errors_on_terminal_;
  bool colours_output_;
  bool colours_errors_;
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
