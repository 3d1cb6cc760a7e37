#include "fortran_call.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <deque>

#include <fmt/format.h>

#include "agreement.hpp"
#include "words.hpp"

namespace shoal::large {
namespace {

Error past_indices(const Part& a) {
  return {Error::Kind::out_of_memory,
          fmt::format("{} does not fit {}, whose indices have 32 bits: use more ranks, or a GPU", a.text(),
                      name(a.site().library()))};
}

class FortranCall {
 public:
  FortranCall(std::optional<int> context, const Part& a, std::initializer_list<Argument> arguments)
      : context_(context), a_(a) {
    for (const Argument& argument : arguments) add(argument);
    info_ = add_number(0);
  }

  Index run(void* function) {
    Memory memory;
    if (!workspaces_.empty()) {
      if (invoke(function) < 0) return *info_;
      memory = lend_workspaces();
    }
    return invoke(function);
  }

 private:
  struct Workspace {
    Work kind = Work::elements;
    std::size_t slot = 0;
    int* length = nullptr;
    Value answer = 0;  // room for the one element of any type that a query writes
    Index offset = 0;
  };

  int* add_number(Index number) {
    int* const place = &numbers_.emplace_back(static_cast<int>(number));
    slots_.emplace_back(place);
    return place;
  }

  void add_matrix(const Part& matrix) {
    check_indices_fit(matrix);
    slots_.emplace_back(matrix.data());
    if (!context_) {
      add_number(matrix.ld());
      return;
    }
    add_number(1);
    add_number(1);
    const auto [m, n, block, ld] = std::array{matrix.m(), matrix.n(), matrix.rows().block, matrix.ld()};
    descriptors_.push_back({1, *context_, int(m), int(n), int(block), int(block), 0, 0, int(ld)});
    slots_.emplace_back(descriptors_.back().data());
  }

  void add(const Argument& argument) {
    switch (argument.kind) {
      case Argument::Kind::letter: slots_.emplace_back(&argument.letter); break;
      case Argument::Kind::number: add_number(argument.number); break;
      case Argument::Kind::array: slots_.emplace_back(argument.array); break;
      case Argument::Kind::matrix: add_matrix(*argument.matrix); break;
      case Argument::Kind::work:
        Workspace& workspace = workspaces_.emplace_back(Workspace{argument.work, slots_.size()});
        slots_.emplace_back(&workspace.answer);
        workspace.length = add_number(-1);
    }
  }

  // Several of ScaLAPACK's queries answer too little. pdsyevd, for one, leaves out what its pdormtr needs,
  // and ignores that routine's refusal. Each shortfall is within a panel of rows and columns and a few
  // vectors.
  [[nodiscard]] Index shortfall() const {
    if (!context_) return 0;
    const Index block = a_.rows().block;
    return block * (a_.rows().size_on(0) + a_.columns().size_on(0) + 3 * block) + 4 * (a_.m() + a_.n());
  }

  Memory lend_workspaces() {
    Index bytes = 0;
    together(a_.ranks(), [&] {
      for (Workspace& workspace : workspaces_) {
        const Type type = workspace.kind == Work::elements ? a_.type() : real_type(a_.type());
        Value asked;
        widen(type, &workspace.answer, {&asked, 1});
        if (workspace.kind == Work::integers) {
          int count = 0;
          std::memcpy(&count, &workspace.answer, sizeof count);
          asked = count;
        }
        // In single precision the answer may have been rounded down.
        const double length = std::ceil(asked.real() * (1 + 0x1p-22)) + static_cast<double>(shortfall() + 1);
        if (asked.real() < 0 || length > INT32_MAX) throw past_indices(a_);
        *workspace.length = static_cast<int>(length);
        workspace.offset = bytes;
        bytes += (*workspace.length * bytes_of(type) + 63) / 64 * 64;
      }
    });
    Memory memory = a_.site().workspace(bytes);
    for (const Workspace& workspace : workspaces_)
      slots_[workspace.slot] = static_cast<std::byte*>(memory.get()) + workspace.offset;
    return memory;
  }

  int invoke(void* function) {
    call_with(function, slots_);
    return *info_;
  }

  std::optional<int> context_;
  const Part& a_;
  Words slots_;
  // A deque's elements stay where they are as it grows.
  std::deque<int> numbers_;
  std::deque<std::array<int, 9>> descriptors_;
  std::deque<Workspace> workspaces_;
  int* info_ = nullptr;
};

}  // namespace

void check_indices_fit(const Part& a, Index copies) {
  if (a.rows().size_on(0) * a.columns().size_on(0) > INT32_MAX / copies) throw past_indices(a);
}

Index call_fortran(const detail::SharedLibrary& library, std::optional<int> context, const Part& a,
                   const std::string& routine, std::initializer_list<Argument> arguments) {
  const std::string symbol =
      fmt::format("{}{}{}_", context ? "p" : "", "sdcz"[static_cast<int>(a.type())], routine);
  const Index info = FortranCall(context, a, arguments).run(library.get<void>(symbol));
  together(a.ranks(), [&] {
    if (info < 0) throw Error(Error::Kind::device, fmt::format("{} refused its argument {}", symbol, -info));
  });
  return info;
}

}  // namespace shoal::large
