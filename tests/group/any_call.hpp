// Random arguments for any problem, drawn from its signature.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "elements.hpp"
#include "problem/text.hpp"
#include "rig.hpp"
#include "terms.hpp"

namespace shoal::test {

// All of one operand's memory. Its padding is as random as its entries, so a stray copy shows.
struct Image {
  generator::Shape role;
  Bytes bytes;
  std::optional<Size> stride;
  std::vector<Size> starts;  // in bytes
};

inline std::optional<Size> draw_stride(const generator::Shape& role, Size batch, Size usual, Random& random) {
  const Layout::Kind kind = role.layout.kind();
  if (kind == Layout::Kind::pointers || kind == Layout::Kind::shared || random.coin()) return {};
  if (kind == Layout::Kind::interleaved) return batch + random.below(70);
  std::vector<Size> strides = {usual + 1, usual + 70, 0, 1};
  if (role.written) strides.resize(2);
  if (kind == Layout::Kind::column_major && role.layout.ld() >= batch * role.rows)
    strides.push_back(role.rows);
  return random.pick(strides);
}

inline Image draw_image(const generator::Shape& role, Size batch, Random& random) {
  const Layout::Kind kind = role.layout.kind();
  const bool pivots = role.element == ElementType::i32;
  const Size element = generator::element_bytes(role.element);
  const Size ld = ld_in_memory(role.layout, role.rows, role.columns);
  const Size runs = kind == Layout::Kind::row_major ? role.rows : role.columns;
  Image image{role, {}, draw_stride(role, batch, runs * ld, random), {}};

  Size step = kind == Layout::Kind::shared ? 0 : image.stride.value_or(runs * ld);
  Size extent = (runs - 1) * ld + role.rows * role.columns / runs;
  if (kind == Layout::Kind::interleaved) {
    step = 1;
    extent = (extent - 1) * image.stride.value_or(batch) + 1;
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
  } else if (is_single(static_cast<Type>(role.element))) {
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
class AnyCall {
 public:
  AnyCall(Problem problem, Size batch, Random& random) : problem_(std::move(problem)), batch_(batch) {
    for (const generator::Shape& role : signature_.operands) {
      if (role.rows * role.columns == 0) continue;
      const auto input =
          std::ranges::find(images_, role.may_be, [](const Image& image) { return image.role.name; });
      if (input == images_.end() || input->role.layout != role.layout || random.coin()) {
        images_.push_back(draw_image(role, batch, random));
        continue;
      }
      in_place_.push_back(role);
      own_pointers_ = random.coin();
      input->role.written = true;
      *input = draw_image(input->role, batch, random);
    }
    if (signature_.alpha) scalars_.alpha = random.real();
    if (signature_.beta && random.coin()) scalars_.beta = random.real();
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
      const auto ld = ld_at_launch(image.role.layout, image.role.rows, image.role.columns);
      if (image.role.layout.kind() != Layout::Kind::pointers)
        return operand_at(image.role.element, data, {.stride = image.stride, .ld = ld});
      std::vector<std::byte*> pointers;
      for (const Size start : image.starts) pointers.push_back(data + start);
      return operand_at(image.role.element, tables.emplace_back(rig.place(bytes_of(pointers), where())).get(),
                        {.indirect = true, .ld = ld});
    };
    for (const Image& image : images_) {
      std::byte* const data = place(image.bytes);
      const Operand given = operand_named(arguments, image.role.name) = hand_over(image, data);
      for (const generator::Shape& output : in_place_) {
        if (image.role.name == output.may_be)
          operand_named(arguments, output.name) = own_pointers_ ? hand_over(image, data) : given;
      }
    }
    if (signature_.info) {
      arguments.info = reinterpret_cast<std::int32_t*>(
          place(bytes_of(std::vector<std::int32_t>(batch_ * signature_.lines, -7))));
      arguments.failures = reinterpret_cast<std::int32_t*>(place(bytes_of(std::vector<std::int32_t>{5})));
    }
    run(arguments);
    std::vector<Bytes> after;
    after.reserve(arrays.size());
    for (const auto& [memory, size] : arrays) after.push_back(rig.read(memory.get(), size));
    return after;
  }

  [[nodiscard]] std::string text() const {
    std::string text = fmt::format("{}, batch {}{}", generator::to_text(problem_), batch_,
                                   in_place_.empty() ? "" : ", in place");
    for (const Image& image : images_) {
      if (image.stride) text += fmt::format(", {} stride {}", image.role.name, *image.stride);
    }
    return text;
  }

 private:
  Problem problem_;
  generator::Signature signature_ = signature_of(problem_);
  Size batch_;
  std::vector<Image> images_;
  Arguments scalars_;
  std::vector<generator::Shape> in_place_;  // outputs that take the place of an input
  bool own_pointers_ = false;               // they have another array of the same pointers
};

/// Checks that the rig's group leaves every array as the plan does on one device.
inline void check_like_one_device(const Rig& rig, const Plan& plan, const AnyCall& call,
                                  const std::function<Where()>& where) {
  const std::vector<Bytes> expected = call.outcome(
      rig, [] { return Where::first_member; },
      [&](const Arguments& arguments) {
        plan.run(arguments);
        the_engine().synchronize();
      });
  std::string places;
  const auto noted = [&] {
    const Where chosen = where();
    places += " " + to_text(chosen);
    return chosen;
  };
  INFO(call.text(), "; members ", rig->devices().size(), "; arrays", places);
  std::vector<Bytes> found;
  CHECK_NOTHROW(found =
                    call.outcome(rig, noted, [&](const Arguments& arguments) { rig->run(plan, arguments); }));
  for (std::size_t array = 0; array < found.size(); ++array) {
    const auto wrong = std::ranges::mismatch(found[array], expected[array]).in1 - found[array].begin();
    CHECK_MESSAGE(wrong == std::ssize(found[array]), "array ", array, " differs at this byte");
  }
  rig.check_tidy();
}

}  // namespace shoal::test
