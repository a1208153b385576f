#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace mujoco_ros {

// A graphics library, opened at run time. It stays loaded: MuJoCo keeps pointers into it.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name, int flags = RTLD_LOCAL)
      : handle_(dlopen(name, RTLD_NOW | flags)) {
    if (handle_ == nullptr) throw std::runtime_error(std::string("cannot open ") + name);
  }

  // The argument types must be the function's own.
  template <typename Result, typename... Arguments>
  Result Call(const char* name, Arguments... arguments) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw std::runtime_error(std::string("missing function ") + name);
    return reinterpret_cast<Result (*)(Arguments...)>(symbol)(arguments...);
  }

 private:
  void* handle_;
};

}  // namespace mujoco_ros
