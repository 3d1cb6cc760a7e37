// Random arguments for any problem, drawn from the roles of its operands.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include <fmt/format.h>

#include "launch.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"
#include "random.hpp"
#include "rig.hpp"

namespace shoal::test {

// All of one operand's memory. Its padding is as random as its entries, so a stray copy shows.
struct Image {
  detail::Role role;
  Bytes bytes;
  std::optional<Size> stride;
  std::vector<Size> starts;  // in bytes
};

inline std::optional<Size> draw_stride(const detail::Role& role, Size batch, Size usual, Random& random) {
  const Layout::Kind kind = role.layout.kind();
  if (kind == Layout::Kind::pointers || kind == Layout::Kind::shared || random.coin()) return {};
  if (kind == Layout::Kind::interleaved) return batch + random.below(70);
  std::vector<Size> strides = {usual + 1, usual + 70};
  if (kind == Layout::Kind::column_major && role.layout.ld() >= batch * role.rows)
    strides.push_back(role.rows);
  if (!role.written) strides.insert(strides.end(), {0, 1});
  return random.pick(strides);
}

inline Image draw_image(const detail::Role& role, const generator::Problem& problem, Size batch,
                        Random& random) {
  const Type type = generator::type_of(role.slot, problem);
  const Layout::Kind kind = role.layout.kind();
  const bool pivots = role.element == detail::Element::i32;
  const Size element = pivots ? 4 : generator::element_bytes(type);
  const Size ld = generator::leading_dimension(role.layout, role.rows, role.columns);
  const Size runs = kind == Layout::Kind::row_major ? role.rows : role.columns;
  Image image{role, {}, draw_stride(role, batch, runs * ld, random), {}};

  Size step = kind == Layout::Kind::shared ? 0 : image.stride.value_or(runs * ld);
  Size extent = (runs - 1) * ld + role.rows * role.columns / runs;
  if (kind == Layout::Kind::interleaved) {
    step = 1;
    extent = (role.rows * role.columns - 1) * image.stride.value_or(batch) + 1;
  }
  const bool shuffled = kind == Layout::Kind::pointers && random.coin();
  const std::vector<Index> order = random.permutation(batch);
  for (Size k = 0; k < batch; ++k) image.starts.push_back((shuffled ? order[k] : k) * step * element);

  const auto fill = [&](auto draw) {
    std::vector<decltype(draw())> values(((batch - 1) * step + extent) * element / sizeof(draw()));
    std::ranges::generate(values, draw);
    image.bytes = bytes_of(values);
  };
  if (pivots) {
    fill([&] { return static_cast<std::int32_t>(role.rows - random.below(2)); });
    // The last pivot can only be the last row. With any other, an inverse leaves some of its columns
    // unwritten.
    const auto last = static_cast<std::int32_t>(role.rows);
    for (const Size start : image.starts)
      std::memcpy(&image.bytes[start + (last - 1) * element], &last, element);
  } else if (is_single(type)) {
    fill([&] { return static_cast<float>(random.real()); });
  } else {
    fill([&] { return random.real(); });
  }
  // A zero first column makes some systems fail.
  if (role.name == "a" && kind != Layout::Kind::shared && kind != Layout::Kind::interleaved) {
    for (const Size start : image.starts) {
      const bool fails = random.below(4) == 0;
      for (Size i = 0; fails && i < role.rows; ++i)
        std::fill_n(&image.bytes[start + i * (kind == Layout::Kind::row_major ? ld : 1) * element], element,
                    std::byte{});
    }
  }
  return image;
}

// A call's data, which can be put anywhere.
class Call {
 public:
  Call(const generator::Problem& problem, Size batch, Random& random) : problem_(problem), batch_(batch) {
    for (const detail::Role& role : detail::roles_of(problem))
      images_.push_back(draw_image(role, problem, batch, random));
    if (can_solve_in_place(problem) && random.coin()) {
      replaced_ = problem.inverts() ? generator::Slot::a : generator::Slot::b;
      own_pointers_ = random.coin();
      Image& input =
          *std::ranges::find(images_, *replaced_, [](const Image& image) { return image.role.slot; });
      input.role.written = true;
      input = draw_image(input.role, problem, batch, random);
    }
    if (problem.has_alpha()) scalars_.alpha = random.real();
    if (problem.multiplies() && random.coin()) scalars_.beta = random.real();
  }

  /// Every array's bytes after `run`, inputs included. `where` is asked once for each array.
  std::vector<Bytes> outcome(const Rig& rig, const std::function<Where()>& where,
                             const std::function<void(const Arguments&)>& run) const {
    std::vector<std::pair<std::shared_ptr<std::byte>, std::size_t>> arrays;
    const auto place = [&](const Bytes& bytes) {
      return arrays.emplace_back(rig.place(bytes, where()), bytes.size()).first.get();
    };
    std::vector<std::shared_ptr<std::byte>> tables;
    Arguments arguments = scalars_;
    arguments.batch = batch_;
    const auto hand_over = [&](const Image& image, std::byte* data) {
      if (image.role.layout.kind() != Layout::Kind::pointers) return operand(image, data, nullptr);
      std::vector<std::byte*> pointers;
      for (const Size start : image.starts) pointers.push_back(data + start);
      return operand(image, data, tables.emplace_back(rig.place(bytes_of(pointers), where())).get());
    };
    for (const Image& image : images_) {
      if (replaced_ && image.role.slot == generator::Slot::x) continue;
      std::byte* const data = place(image.bytes);
      const Operand given = arguments.*image.role.member = hand_over(image, data);
      if (image.role.slot == replaced_) arguments.x = own_pointers_ ? hand_over(image, data) : given;
    }
    if (problem_.has_info()) {
      arguments.info =
          reinterpret_cast<std::int32_t*>(place(bytes_of(std::vector<std::int32_t>(batch_, -7))));
      arguments.failures = reinterpret_cast<std::int32_t*>(place(bytes_of(std::vector<std::int32_t>{5})));
    }
    run(arguments);
    std::vector<Bytes> after;
    after.reserve(arrays.size());
    for (const auto& [memory, size] : arrays) after.push_back(rig.read(memory.get(), size));
    return after;
  }

  [[nodiscard]] std::string text() const {
    std::string text =
        fmt::format("{}, batch {}{}", generator::to_text(problem_), batch_, replaced_ ? ", in place" : "");
    for (const Image& image : images_) {
      if (image.stride) text += fmt::format(", {} stride {}", image.role.name, *image.stride);
    }
    return text;
  }

 private:
  [[nodiscard]] Operand operand(const Image& image, void* data, void* table) const {
    if (image.role.element == detail::Element::i32) return {static_cast<std::int32_t*>(data), image.stride};
    return with_element(generator::type_of(image.role.slot, problem_), [&]<class T>(T* /*type*/) {
      return image.role.layout.kind() == Layout::Kind::pointers
                 ? Operand(static_cast<T**>(table))
                 : Operand(static_cast<T*>(data), image.stride);
    });
  }

  generator::Problem problem_;
  Size batch_;
  std::vector<Image> images_;
  Arguments scalars_;
  std::optional<generator::Slot> replaced_;  // by x
  bool own_pointers_ = false;                // x has another array of the same pointers
};

}  // namespace shoal::test
