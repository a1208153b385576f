#include "fields.h"

#include <mujoco/mjplugin.h>
#include <mujoco/mjxmacro.h>
#include <mujoco/mujoco.h>
#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <type_traits>
#include <vector>

namespace mujoco_ros {
namespace {

namespace py = pybind11;

constexpr mjtSize kAlignment = 64;          // Of each array in a model's buffer.
constexpr mjtSize kMostBytes = 0x7FFFFFFF;  // All that MuJoCo's binary form can hold.

template <typename Struct>
Struct* AddressOf(const py::object& owner) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Struct*>(owner.attr("_address").cast<std::uintptr_t>());
}

// Views by name, each of which keeps `owner` alive.
struct Views {
  py::object owner;
  py::dict by_name;

  // Inlined into its hundreds of calls, it would be slow to compile.
  template <typename Value>
  [[gnu::noinline]] void Add(const char* name, Value* values, mjtSize rows, mjtSize columns) {
    const std::vector<py::ssize_t> shape{rows, columns};
    if constexpr (std::is_same_v<Value, char>) {
      Add(name, reinterpret_cast<std::uint8_t*>(values), rows, columns);
    } else {
      by_name[name] = py::array_t<Value>(shape, values, owner);
    }
  }

  void AddBytes(const char* name, void* start, std::size_t bytes) {
    Add(name, static_cast<std::uint8_t*>(start), 1, static_cast<mjtSize>(bytes));
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses, readability-function-size)

void AddScalars(Views& views, mjModel* m) {
#define X(name) views.Add("size." #name, &m->name, 1, 1);
  MJMODEL_SIZES
#undef X
#define X(type, name, count) views.Add("opt." #name, &m->opt.name, 1, 1);
#define XVEC(type, name, count) views.Add("opt." #name, m->opt.name, 1, count);
  MJOPTION_FIELDS
#undef XVEC
#undef X
  constexpr std::size_t kFlags = offsetof(mjModel, nbuffer) + sizeof(m->nbuffer);
  views.AddBytes("struct.flags", &m->nbuffer + 1, offsetof(mjModel, opt) - kFlags);
  views.AddBytes("struct.vis", &m->vis, sizeof(m->vis));
  views.AddBytes("struct.stat", &m->stat, sizeof(m->stat));
}

// Calls `visit` with each array's name, pointer, rows and columns.
template <typename Visit>
void VisitArrays(mjModel* m, Visit visit) {
  MJMODEL_POINTERS_PREAMBLE(m)
#define X(type, name, rows, columns) visit("model." #name, m->name, m->rows, columns);
  MJMODEL_POINTERS
#undef X
}

py::dict DataFields(const py::object& model, const py::object& data) {
  const auto* m = AddressOf<mjModel>(model);
  auto* d = AddressOf<mjData>(data);
  Views views{data, py::dict()};
#undef MJ_M
#define MJ_M(size) m->size
#define X(type, name, rows, columns) views.Add("data." #name, d->name, m->rows, columns);
  MJDATA_POINTERS
#undef X
  views.Add("data.time", &d->time, 1, 1);
  views.Add("data.ntree_awake", &d->ntree_awake, 1, 1);
  views.Add("data.nbody_awake", &d->nbody_awake, 1, 1);
  views.Add("data.nparent_awake", &d->nparent_awake, 1, 1);
  views.Add("data.nv_awake", &d->nv_awake, 1, 1);
  return views.by_name;
}

// NOLINTEND(bugprone-macro-parentheses, readability-function-size)

py::dict Fields(const py::object& owner, mjModel* model, bool with_arrays) {
  Views views{owner, py::dict()};
  AddScalars(views, model);
  if (with_arrays) {
    VisitArrays(model, [&](const char* name, auto* values, mjtSize rows, mjtSize columns) {
      views.Add(name, values, rows, columns);
    });
  }
  return views.by_name;
}

// A model that is being filled in: first its sizes, then its arrays. MuJoCo's own loader checks it.
class ModelDraft {
 public:
  ModelDraft() {
    mj_defaultOption(&model_.opt);
    mj_defaultVisual(&model_.vis);
  }

  void Allocate() {
    model_.nbuffer = 0;
    VisitArrays(&model_, [&](const char* name, auto*& values, mjtSize rows, mjtSize columns) {
      const bool is_sane = rows >= 0 && rows <= kMostBytes && columns >= 0 && columns < 1 << 27;
      const mjtSize bytes = is_sane ? rows * columns * static_cast<mjtSize>(sizeof(*values)) : 0;
      model_.nbuffer = ((model_.nbuffer + kAlignment - 1) / kAlignment * kAlignment) + bytes;
      if (!is_sane || model_.nbuffer > kMostBytes) {
        throw py::value_error(std::string("the size of ") + name + " is out of bounds");
      }
      void* memory = arrays_.emplace_back((bytes / sizeof(double)) + 1).data();
      values = static_cast<std::remove_reference_t<decltype(values)>>(memory);
    });
  }

  [[nodiscard]] py::bytes Binary() const {
    const mjtSize size = mj_sizeModel(&model_);
    if (arrays_.empty() || size > kMostBytes) throw py::value_error("the model is too large");
    std::string binary(size, '\0');
    mj_saveModel(&model_, nullptr, binary.data(), static_cast<int>(size));
    return binary;
  }

  mjModel* model() { return &model_; }
  [[nodiscard]] bool is_allocated() const { return !arrays_.empty(); }

 private:
  mjModel model_{};
  std::deque<std::vector<double>> arrays_;
};

}  // namespace

void BindFields(py::module_& module) {
  module.def("model_fields", [](const py::object& model) {
    return Fields(model, AddressOf<mjModel>(model), true);
  });
  module.def("data_fields", &DataFields);
  module.def("engine_plugins", [] {
    py::list names;
    for (int slot = 0; slot < mjp_pluginCount(); ++slot) {
      names.append(mjp_getPluginAtSlot(slot)->name);
    }
    return names;
  });
  py::class_<ModelDraft>(module, "ModelDraft")
      .def(py::init())
      .def("allocate", &ModelDraft::Allocate)
      .def("binary", &ModelDraft::Binary)
      .def("fields", [](const py::object& self) {
        auto& draft = self.cast<ModelDraft&>();
        return Fields(self, draft.model(), draft.is_allocated());
      });
}

}  // namespace mujoco_ros
