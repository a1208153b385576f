#include <array>
#include <cstdint>
#include <stdexcept>

#include "graphics_context.h"
#include "shared_library.h"

namespace mujoco_ros {
namespace {

constexpr unsigned kGlRgba = 0x1908;
constexpr unsigned kGlUnsignedByte = 0x1401;

class OsMesaContext : public GraphicsContext {
 public:
  ~OsMesaContext() override {  // NOLINT(bugprone-exception-escape): core OSMesa functions exist.
    if (context_ != nullptr) osmesa_.Call<void>("OSMesaDestroyContext", context_);
  }

  bool Start() {
    context_ = osmesa_.Call<void*>("OSMesaCreateContextExt", kGlRgba, 24, 8, 0, nullptr);
    return context_ != nullptr &&
           osmesa_.Call<std::uint8_t>("OSMesaMakeCurrent", context_, unused_pixel_.data(),
                                      kGlUnsignedByte, 1, 1) != 0;
  }

 private:
  void* FindGlFunction(const char* name) const override {
    return osmesa_.Call<void*>("OSMesaGetProcAddress", name);
  }

  // Global, so that MuJoCo takes its OpenGL functions from here and not from an EGL that failed.
  SharedLibrary osmesa_{"libOSMesa.so.8", RTLD_GLOBAL};
  void* context_ = nullptr;
  std::array<std::uint8_t, 4> unused_pixel_{};
};

}  // namespace

std::unique_ptr<GraphicsContext> OpenOsMesa() {
  auto context = std::make_unique<OsMesaContext>();
  if (!context->Start()) throw std::runtime_error("cannot create a context");
  return context;
}

}  // namespace mujoco_ros
