#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "graphics_context.h"
#include "shared_library.h"

namespace mujoco_ros {
namespace {

// From the Khronos EGL registry, so that building needs no graphics headers.
constexpr int kNone = 0x3038;
constexpr int kSurfaceType = 0x3033;
constexpr int kPbufferBit = 0x1;
constexpr int kRenderableType = 0x3040;
constexpr int kOpenGlBit = 0x8;
constexpr int kExtensions = 0x3055;
constexpr unsigned kOpenGlApi = 0x30A2;
constexpr unsigned kPlatformDevice = 0x313F;
constexpr unsigned kPlatformSurfaceless = 0x31DD;

using Handle = void*;
constexpr Handle kNull = nullptr;

template <typename Signature>
Signature* Extension(const SharedLibrary& egl, const char* name) {
  return reinterpret_cast<Signature*>(egl.Call<void*>("eglGetProcAddress", name));
}

// NVIDIA's containers and WSL have a GPU without /dev/dri.
bool HasRenderNode() {
  std::error_code ignored;
  for (const char* device : {"/dev/nvidiactl", "/dev/dxg"}) {
    if (std::filesystem::exists(device, ignored)) return true;
  }
  const std::filesystem::directory_iterator nodes("/dev/dri", ignored);
  return std::any_of(begin(nodes), end(nodes), [](const auto& node) {
    return node.path().filename().string().rfind("renderD", 0) == 0;
  });
}

bool IsSoftware(const std::string& renderer) {
  const std::array names{"llvmpipe", "softpipe", "swrast", "SwiftShader"};
  return std::any_of(names.begin(), names.end(),
                     [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

// Hardware devices, then software ones, then the displays that need no device.
std::vector<Handle> Displays(const SharedLibrary& egl) {
  auto* list = Extension<unsigned(int, Handle*, int*)>(egl, "eglQueryDevicesEXT");
  auto* describe = Extension<const char*(Handle, int)>(egl, "eglQueryDeviceStringEXT");
  auto* open = Extension<Handle(unsigned, Handle, const int*)>(egl, "eglGetPlatformDisplayEXT");
  std::vector<Handle> displays;
  if (list != nullptr && describe != nullptr && open != nullptr) {
    std::vector<Handle> devices(32);
    int count = 0;
    list(static_cast<int>(devices.size()), devices.data(), &count);
    devices.resize(count);
    std::stable_partition(devices.begin(), devices.end(), [&](Handle device) {
      const char* extensions = describe(device, kExtensions);
      return extensions == nullptr || std::strstr(extensions, "device_software") == nullptr;
    });
    for (Handle device : devices) displays.push_back(open(kPlatformDevice, device, nullptr));
  }
  if (open != nullptr) displays.push_back(open(kPlatformSurfaceless, nullptr, nullptr));
  displays.push_back(egl.Call<Handle>("eglGetDisplay", kNull));
  return displays;
}

// It has no surface: MuJoCo draws into framebuffers of its own.
class EglContext : public GraphicsContext {
 public:
  EglContext(SharedLibrary egl, Handle display) : egl_(egl), display_(display) {}

  // No eglTerminate: a display is shared by the whole process, and would take other contexts down.
  ~EglContext() override {  // NOLINT(bugprone-exception-escape): core EGL functions exist.
    if (context_ == nullptr) return;
    egl_.Call<unsigned>("eglMakeCurrent", display_, kNull, kNull, kNull);
    egl_.Call<unsigned>("eglDestroyContext", display_, context_);
    egl_.Call<unsigned>("eglReleaseThread");
  }

  bool Start() {
    const std::array wanted{kSurfaceType, kPbufferBit, kRenderableType, kOpenGlBit, kNone};
    Handle config = nullptr;
    int count = 0;
    if (display_ == nullptr || egl_.Call<unsigned>("eglInitialize", display_, kNull, kNull) == 0 ||
        egl_.Call<unsigned>("eglChooseConfig", display_, wanted.data(), &config, 1, &count) == 0 ||
        count == 0 || egl_.Call<unsigned>("eglBindAPI", kOpenGlApi) == 0) {
      return false;
    }
    context_ = egl_.Call<Handle>("eglCreateContext", display_, config, kNull, kNull);
    return context_ != nullptr &&
           egl_.Call<unsigned>("eglMakeCurrent", display_, kNull, kNull, context_) != 0;
  }

 private:
  void* FindGlFunction(const char* name) const override {
    return egl_.Call<void*>("eglGetProcAddress", name);
  }

  SharedLibrary egl_;
  Handle display_;
  Handle context_ = nullptr;
};

}  // namespace

std::unique_ptr<GraphicsContext> OpenEgl(bool gpu_only) {
  if (gpu_only && !HasRenderNode()) throw std::runtime_error("no GPU under /dev/dri");
  const SharedLibrary egl("libEGL.so.1");
  for (Handle display : Displays(egl)) {
    auto context = std::make_unique<EglContext>(egl, display);
    if (context->Start() && !(gpu_only && IsSoftware(context->Renderer()))) return context;
  }
  throw std::runtime_error(gpu_only ? "no GPU offers OpenGL" : "no display offers OpenGL");
}

}  // namespace mujoco_ros
