#include "cusolver_spectral_peer.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <type_traits>

#include "gpu.hpp"

namespace shoal::bench {
namespace {

/// The bytes of workspace that one call needs.
struct Need {
  std::size_t device = 0;
  std::size_t host = 0;
};

struct Workspace {
  Need bytes;
  void* device = nullptr;
  void* host = nullptr;
};

struct Routine {
  std::string name;
  std::function<Need(const Batch&)> need;
  std::function<void(const Batch&, const Workspace&)> call;
};

// Runs a routine on slices of a batch, since some need up to a megabyte of workspace for each system.
class InSlices {
 public:
  InSlices(Routine routine, Room& room) : routine_(std::move(routine)), room_(&room) {}

  void operator()(const Batch& batch) {
    constexpr std::size_t most_bytes = std::size_t{4} << 30;
    const std::int64_t most = std::min<std::int64_t>(batch.count, 65535);
    // Asked from below, because the size for too many systems overflows.
    std::int64_t slice = std::min<std::int64_t>(most, 64);
    while (slice < most && 2 * need(batch, slice).device <= most_bytes) slice = std::min(most, 2 * slice);
    for (std::int64_t first = 0; first < batch.count; first += slice) {
      const std::int64_t count = std::min(slice, batch.count - first);
      const Need bytes = need(batch, count);
      host_.resize(std::max(host_.size(), bytes.host));
      routine_.call(batch.part(first, count), {bytes, room_->of(bytes.device), host_.data()});
    }
  }

 private:
  Need need(const Batch& batch, std::int64_t count) {
    if (!needs_.contains(count)) needs_.emplace(count, routine_.need(batch.part(0, count)));
    return needs_.at(count);
  }

  Routine routine_;
  Room* room_;
  std::map<std::int64_t, Need> needs_;  // by the systems in a call
  std::vector<std::byte> host_;
};

template <class Settings>
auto make_settings(cusolverStatus_t (*create)(Settings**), cusolverStatus_t (*destroy)(Settings*)) {
  Settings* settings = nullptr;
  check_cusolver(create(&settings));
  return std::shared_ptr<Settings>(settings, destroy);
}

// The argument for the element type T, of four in LAPACK's order.
template <class T>
constexpr auto for_type(auto s, auto d, auto c, auto z) {
  return std::get<static_cast<int>(detail::element_of<T>())>(std::tuple(s, d, c, z));
}

template <class T>
class TypedRoutines {
  using Real = decltype(for_type<T>(0.F, 0., 0.F, 0.));

 public:
  TypedRoutines(cusolverDnHandle_t handle, const generator::Problem& problem, Room& spare_u, Room& spare_v)
      : handle_(handle),
        m_(static_cast<int>(rows_of(problem))),
        n_(static_cast<int>(problem.n())),
        vectors_(signature_of(problem).find("v") != nullptr),
        full_(option<SingularVectors>(problem, "vectors") == SingularVectors::full),
        mode_(vectors_ ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
        triangle_(triangle_of(problem)),
        spare_u_(&spare_u),
        spare_v_(&spare_v) {}

  [[nodiscard]] std::vector<Routine> eigenvalues() const {
    std::vector<Routine> all{syevj()};
#if CUSOLVER_VERSION >= 11701
    all.push_back(syev());
#endif
    return all;
  }

  [[nodiscard]] std::vector<Routine> singular_values() const {
    std::vector<Routine> all;
    if (m_ <= 32 && n_ <= 32) all.push_back(gesvdj());
    if (full_ ? m_ == n_ : m_ >= n_) all.push_back(gesvda());
    return all;
  }

 private:
  static int count(const Batch& batch) { return static_cast<int>(batch.count); }
  static T* matrices(const Batch& batch, std::string_view name) {
    return reinterpret_cast<T*>(batch[name].data);
  }
  static Real* values(const Batch& batch, std::string_view name) {
    return reinterpret_cast<Real*>(batch[name].data);
  }
  static T* data(const Workspace& work) { return static_cast<T*>(work.device); }
  static int size(const Workspace& work) { return static_cast<int>(work.bytes.device / sizeof(T)); }
  static Need need_of(int elements) {
    if (elements < 0) throw std::runtime_error("the size of its workspace overflows");
    return {.device = elements * sizeof(T)};
  }

  // The vectors replace the matrix, which an in-place solver also finds in v.
  [[nodiscard]] T* hermitian(const Batch& batch) const { return matrices(batch, vectors_ ? "v" : "a"); }

  // The routines write to U and V even for values alone.
  [[nodiscard]] T* vectors(const Batch& batch, std::string_view name, std::int64_t rows,
                           std::int64_t columns) const {
    const Matrices* own = batch.find(name);
    if (own != nullptr && own->columns == columns) return matrices(batch, name);
    return reinterpret_cast<T*>(
        (name == "u" ? spare_u_ : spare_v_)->of(batch.count * rows * columns * sizeof(T)));
  }

  // From square matrices of vectors, unless those are the operand itself.
  static void keep_thin(const Batch& batch, std::string_view name, const T* square) {
    const Matrices* own = batch.find(name);
    if (own == nullptr || own->columns == own->rows) return;
    check(cudaMemcpy2DAsync(own->data, own->system_bytes(), square, own->rows * own->rows * sizeof(T),
                            own->system_bytes(), batch.count, cudaMemcpyDeviceToDevice));
  }

  [[nodiscard]] Routine syevj() const {
    constexpr auto ask = for_type<T>(cusolverDnSsyevjBatched_bufferSize, cusolverDnDsyevjBatched_bufferSize,
                                     cusolverDnCheevjBatched_bufferSize, cusolverDnZheevjBatched_bufferSize);
    constexpr auto run = for_type<T>(cusolverDnSsyevjBatched, cusolverDnDsyevjBatched,
                                     cusolverDnCheevjBatched, cusolverDnZheevjBatched);
    const auto settings = make_settings(cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo);
    return {"syevjBatched",
            [=, *this](const Batch& batch) {
              int elements = 0;
              check_cusolver(ask(handle_, mode_, triangle_, n_, hermitian(batch), n_, values(batch, "w"),
                                 &elements, settings.get(), count(batch)));
              return need_of(elements);
            },
            [=, *this](const Batch& batch, const Workspace& work) {
              check_cusolver(run(handle_, mode_, triangle_, n_, hermitian(batch), n_, values(batch, "w"),
                                 data(work), size(work), batch.info, settings.get(), count(batch)));
            }};
  }

#if CUSOLVER_VERSION >= 11701
  [[nodiscard]] Routine syev() const {
    constexpr cudaDataType type = for_type<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
    constexpr cudaDataType real = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;
    const auto settings = make_settings(cusolverDnCreateParams, cusolverDnDestroyParams);
    return {"XsyevBatched",
            [=, *this](const Batch& batch) {
              Need need;
              check_cusolver(cusolverDnXsyevBatched_bufferSize(
                  handle_, settings.get(), mode_, triangle_, n_, type, hermitian(batch), n_, real,
                  values(batch, "w"), type, &need.device, &need.host, batch.count));
              return need;
            },
            [=, *this](const Batch& batch, const Workspace& work) {
              check_cusolver(cusolverDnXsyevBatched(handle_, settings.get(), mode_, triangle_, n_, type,
                                                    hermitian(batch), n_, real, values(batch, "w"), type,
                                                    work.device, work.bytes.device, work.host,
                                                    work.bytes.host, batch.info, batch.count));
            }};
  }
#endif

  // It makes only square U and V.
  [[nodiscard]] Routine gesvdj() const {
    constexpr auto ask =
        for_type<T>(cusolverDnSgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched_bufferSize,
                    cusolverDnCgesvdjBatched_bufferSize, cusolverDnZgesvdjBatched_bufferSize);
    constexpr auto run = for_type<T>(cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched,
                                     cusolverDnCgesvdjBatched, cusolverDnZgesvdjBatched);
    const auto settings = make_settings(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo);
    return {"gesvdjBatched",
            [=, *this](const Batch& batch) {
              int elements = 0;
              check_cusolver(ask(handle_, mode_, m_, n_, matrices(batch, "a"), m_, values(batch, "s"),
                                 vectors(batch, "u", m_, m_), m_, vectors(batch, "v", n_, n_), n_, &elements,
                                 settings.get(), count(batch)));
              return need_of(elements);
            },
            [=, *this](const Batch& batch, const Workspace& work) {
              T* const u = vectors(batch, "u", m_, m_);
              T* const v = vectors(batch, "v", n_, n_);
              check_cusolver(run(handle_, mode_, m_, n_, matrices(batch, "a"), m_, values(batch, "s"), u, m_,
                                 v, n_, data(work), size(work), batch.info, settings.get(), count(batch)));
              keep_thin(batch, "u", u);
              keep_thin(batch, "v", v);
            }};
  }

  // It is asked for all n values, and for no residual.
  [[nodiscard]] Routine gesvda() const {
    constexpr auto ask =
        for_type<T>(cusolverDnSgesvdaStridedBatched_bufferSize, cusolverDnDgesvdaStridedBatched_bufferSize,
                    cusolverDnCgesvdaStridedBatched_bufferSize, cusolverDnZgesvdaStridedBatched_bufferSize);
    constexpr auto run = for_type<T>(cusolverDnSgesvdaStridedBatched, cusolverDnDgesvdaStridedBatched,
                                     cusolverDnCgesvdaStridedBatched, cusolverDnZgesvdaStridedBatched);
    const auto with_operands = [*this](auto routine, const Batch& batch, auto... rest) {
      const std::int64_t n = n_;
      check_cusolver(routine(handle_, mode_, n_, m_, n_, matrices(batch, "a"), m_, m_ * n, values(batch, "s"),
                             n, vectors(batch, "u", m_, n), m_, m_ * n, vectors(batch, "v", n, n), n_, n * n,
                             rest..., count(batch)));
    };
    return {"gesvdaStridedBatched",
            [=](const Batch& batch) {
              int elements = 0;
              with_operands(ask, batch, &elements);
              return need_of(elements);
            },
            [=](const Batch& batch, const Workspace& work) {
              with_operands(run, batch, data(work), size(work), batch.info, nullptr);
            }};
  }

  cusolverDnHandle_t handle_;
  int m_;
  int n_;
  bool vectors_;
  bool full_;
  cusolverEigMode_t mode_;
  cublasFillMode_t triangle_;
  Room* spare_u_;
  Room* spare_v_;
};

}  // namespace

std::byte* Room::of(std::size_t bytes) {
  if (!buffer_ || buffer_->size() < bytes) {
    // Queued work may still use the smaller one.
    check(cudaDeviceSynchronize());
    buffer_.emplace(engine_, std::max<std::size_t>(bytes, 1));
  }
  return buffer_->data();
}

std::vector<Solver> CusolverSpectral::solvers(cusolverDnHandle_t handle, const generator::Problem& problem) {
  constexpr std::pair<std::string_view, bool> is_hermitian[] = {{"syev", true}, {"gesvd", false}};
  const std::optional<bool> hermitian = routine_for(problem, is_hermitian);
  if (!hermitian || !is_packed(problem)) return {};
  const auto routines_of = [&]<class T>(T) {
    const TypedRoutines<T> routines(handle, problem, spare_u_, spare_v_);
    return *hermitian ? routines.eigenvalues() : routines.singular_values();
  };
  const Type type = problem.type();
  std::vector<Solver> found;
  for (const Routine& routine : type == Type::f32   ? routines_of(float{})
                                : type == Type::f64 ? routines_of(double{})
                                : type == Type::c64 ? routines_of(cuComplex{})
                                                    : routines_of(cuDoubleComplex{}))
    found.push_back({.name = routine.name, .slow = true, .run = InSlices(routine, work_)});
  return found;
}

}  // namespace shoal::bench
