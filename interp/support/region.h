// Address space that costs memory only where it has been touched.
#pragma once

#include <cstddef>

namespace doppio {

class Region {
 public:
  // Reserves more than the memory limit, or as much as the system allows. The contents are arbitrary.
  Region();
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  [[nodiscard]] char* begin() const { return begin_; }
  [[nodiscard]] char* end() const { return begin_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(const void* address) const {
    return static_cast<std::size_t>(static_cast<const char*>(address) - begin_) < size_;
  }

 private:
  char* begin_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace doppio
