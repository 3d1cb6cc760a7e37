// Shares out one large product. Each member's own products are its BLAS's.
#include "large_gemm.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "plan/check_arguments.hpp"
#include "problem/problem.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "sweep.hpp"

namespace shoal::detail::group {
namespace {

struct Operands {
  Operands(Members& members, const LargeGemm& product)
      : a(Access::pieces_of(members, product.a, "a", false)),
        b(Access::pieces_of(members, product.b, "b", false)),
        c(Access::pieces_of(members, product.c, "c", true)),
        k(product.op_a == Op::none ? a.columns : a.rows),
        alpha(value_of(product.alpha).value_or(1)),
        beta(value_of(product.beta).value_or(0)) {
    // Naming a value refuses one that is not in its enumeration.
    generator::name(product.op_a);
    generator::name(product.op_b);
    if (product.distribution < Distribution::automatic || product.distribution > Distribution::inner) {
      refuse("distribution is {}, which is none of automatic, columns, rows, inner",
             static_cast<int>(product.distribution));
    }
    if (a.type != c.type || b.type != c.type) {
      refuse("a is {}, b is {} and c is {}, but they must be of one type", generator::name(a.type),
             generator::name(b.type), generator::name(c.type));
    }
    const Size m = product.op_a == Op::none ? a.rows : a.columns;
    const auto [inner, n] =
        product.op_b == Op::none ? std::pair(b.rows, b.columns) : std::pair(b.columns, b.rows);
    if (inner != k || m != c.rows || n != c.columns) {
      refuse("op(a) is {} x {}, op(b) is {} x {} and c is {} x {}, but they must be m x k, k x n and m x n",
             m, k, inner, n, c.rows, c.columns);
    }
    check_scalar("alpha", product.alpha, c.type);
    check_scalar("beta", product.beta, c.type);
    check_apart(c, "c", a, "a");
    check_apart(c, "c", b, "b");
  }

  MatrixPieces a;
  MatrixPieces b;
  MatrixPieces c;
  Size k;
  std::complex<double> alpha;
  std::complex<double> beta;
};

Submatrix result_submatrix(const Section& section) { return {section.rows, section.columns}; }

// The sweeps of a product, in phases. Those of a phase run side by side, and the next waits for them all.
class Division {
 public:
  /// With Distribution::inner, a member's partial product takes at most `partial_room` bytes at a time.
  Division(Members& members, const LargeGemm& product, const Operands& operands, Distribution distribution,
           Size partial_room)
      : members_(members),
        product_(product),
        operands_(operands),
        blas_(blas_for(members[0].seat.device)),
        whole_{{0, operands.c.rows}, {0, operands.c.columns}, {0, operands.k}} {
    if (operands.k == 0 || operands.alpha == 0.0) {
      share_out(whole_, distribution == Distribution::rows ? &Section::rows : &Section::columns,
                &Division::scaling);
    } else if (distribution == Distribution::inner) {
      divide_terms(partial_room);
    } else {
      share_out(whole_, distribution == Distribution::rows ? &Section::rows : &Section::columns,
                &Division::multiplication);
    }
  }
  Division(const Division&) = delete;
  Division& operator=(const Division&) = delete;

  /// The idle members, then the bytes that must move.
  [[nodiscard]] std::pair<std::size_t, Size> cost() const {
    Size bytes = 0;
    for (const std::vector<Sweep>& phase : phases_) {
      for (const Sweep& sweep : phase) bytes += sweep.least_traffic();
    }
    return {members_.size() - phases_.front().size(), bytes};
  }

  /// Cuts the sweeps into sections, and returns each member's bytes. Refuses a cap that nothing fits.
  std::vector<Size> fit() {
    std::vector<Size> needs(members_.size());
    for (std::vector<Sweep>& phase : phases_) {
      for (Sweep& sweep : phase) {
        const Size cap = members_[sweep.member].cap;
        sweep.fit(cap - partial_bytes_);
        const Size need = partial_bytes_ + sweep.buffer_bytes();
        if (need > cap) {
          refuse("memory_cap is {} bytes, but the smallest tiles of this product need {} on {}", cap, need,
                 members_.name(sweep.member));
        }
        needs[sweep.member] = std::max(needs[sweep.member], need);
      }
    }
    return needs;
  }

  /// Needs the members' memory to be reserved. Returns the bytes that moved.
  Size run() {
    for (Piece& piece : partials_.pieces) piece.block.data = members_[*piece.owner].memory.get();
    std::atomic<Size> traffic = 0;
    for (const std::vector<Sweep>& phase : phases_) {
      members_.together([&](std::size_t index, const std::atomic<bool>& stop) {
        const Member& member = members_[index];
        if (index < phase.size())
          traffic += phase[index].run(*member.port, member.memory.get() + partial_bytes_, stop);
      });
    }
    return traffic;
  }

 private:
  // Adds a phase. Only the last members can be left with nothing.
  std::vector<Sweep>& share_out(const Section& whole, Span Section::*axis,
                                void (Division::*complete)(Sweep&) const) {
    std::vector<Sweep>& phase = phases_.emplace_back();
    for (std::size_t member = 0; member < members_.size(); ++member) {
      const Span part = share_of((whole.*axis).count, member, members_.size());
      if (part.count == 0) break;
      Sweep& sweep = phase.emplace_back();
      sweep.member = member;
      sweep.share = whole;
      sweep.share.*axis = {(whole.*axis).first + part.first, part.count};
      sweep.streamed = axis;
      sweep.output = {&operands_.c, result_submatrix};
      sweep.beta = operands_.beta;
      (this->*complete)(sweep);
    }
    return phase;
  }

  void scaling(Sweep& sweep) const {
    sweep.share.terms = {0, 1};
    sweep.work = [&blas = blas_](const Update& update, Size, std::span<const Block>, Stream stream) {
      blas.add(update, update.c, stream);
    };
  }

  void multiplication(Sweep& sweep) const {
    const auto feed = [](const MatrixPieces& matrix, Op op, Span Section::*rows, Span Section::*columns) {
      if (op != Op::none) std::swap(rows, columns);
      return Feed{&matrix, [=](const Section& section) {
                    return Submatrix{section.*rows, section.*columns};
                  }};
    };
    sweep.terms_at_once = sweep.share.terms.count;
    sweep.alpha = operands_.alpha;
    sweep.inputs = {feed(operands_.a, product_.op_a, &Section::rows, &Section::terms),
                    feed(operands_.b, product_.op_b, &Section::terms, &Section::columns)};
    sweep.work = [&blas = blas_, op_a = product_.op_a, op_b = product_.op_b](
                     const Update& update, Size terms, std::span<const Block> blocks, Stream stream) {
      blas.multiply(update, {blocks[0], op_a}, {blocks[1], op_b}, terms, stream);
    };
  }

  void sum(Sweep& sweep) const {
    sweep.alpha = 1;
    sweep.work = [&blas = blas_](const Update& update, Size, std::span<const Block> blocks, Stream stream) {
      blas.add(update, blocks[0], stream);
    };
  }

  // C is made a panel at a time. Each member multiplies its terms, and then sums some columns of all the
  // members' results, in the members' order. Those results lie side by side in `partials_`.
  void divide_terms(Size room) {
    const MatrixPieces& c = operands_.c;
    Size height = c.rows;
    Size width = c.columns;
    while (height * width > std::max<Size>(1, room / c.element())) {
      Size& longer = width >= height ? width : height;
      longer = halved(longer);
    }
    const Size makers = std::min<Size>(members_.size(), operands_.k);
    partial_bytes_ = aligned(height * width * c.element());
    partials_ = {.type = c.type, .rows = height, .columns = makers * width};
    for (Size member = 0; member < makers; ++member)
      partials_.pieces.push_back({{nullptr, height}, {{0, height}, {member * width, width}}, member});

    for (Size row = 0; row < c.rows; row += height) {
      for (Size column = 0; column < c.columns; column += width) {
        const auto partial = [=](const Section& section, const Span& of) {
          return Submatrix{{section.rows.first - row, section.rows.count},
                           {of.first * width + section.columns.first - column,
                            (of.count - 1) * width + section.columns.count}};
        };
        Section panel{{row, std::min(height, c.rows - row)},
                      {column, std::min(width, c.columns - column)},
                      whole_.terms};
        for (Sweep& sweep : share_out(panel, &Section::terms, &Division::multiplication)) {
          const Span own{static_cast<Size>(sweep.member), 1};
          sweep.output = {&partials_, [=](const Section& section) { return partial(section, own); }};
          sweep.beta = 0;
        }
        panel.terms = {0, makers};
        for (Sweep& sweep : share_out(panel, &Section::columns, &Division::sum))
          sweep.inputs = {
              {&partials_, [=](const Section& section) { return partial(section, section.terms); }}};
      }
    }
  }

  Members& members_;
  const LargeGemm& product_;
  const Operands& operands_;
  const Blas& blas_;
  Section whole_;
  MatrixPieces partials_;
  Size partial_bytes_ = 0;
  std::vector<std::vector<Sweep>> phases_;
};

// The partial products of a smaller cap could number billions.
constexpr Size least_cap_for_inner = 2 * 3 * max_slots * aligned(1);

Distribution cheapest(Members& members, const LargeGemm& product, const Operands& operands, Size cap) {
  std::vector all = {Distribution::columns, Distribution::rows};
  if (cap >= least_cap_for_inner) all.push_back(Distribution::inner);
  return *std::ranges::min_element(all, {}, [&](Distribution distribution) {
    return Division(members, product, operands, distribution, INT64_MAX).cost();
  });
}

}  // namespace

Traffic run_large_gemm(Members& members, const LargeGemm& product, Stream stream) {
  const Operands operands(members, product);
  const bool automatic = product.distribution == Distribution::automatic;
  if (operands.c.rows == 0 || operands.c.columns == 0)
    return {automatic ? Distribution::columns : product.distribution};

  Size least_cap = INT64_MAX;
  for (std::size_t member = 0; member < members.size(); ++member)
    least_cap = std::min(least_cap, members[member].cap);
  const Distribution distribution =
      automatic ? cheapest(members, product, operands, least_cap) : product.distribution;
  if (distribution == Distribution::inner && least_cap < least_cap_for_inner)
    refuse("memory_cap is {} bytes, but a product that is split along k needs {}", least_cap,
           least_cap_for_inner);

  Division division(members, product, operands, distribution, least_cap / 2);
  const std::vector<Size> needs = division.fit();
  follow(members, stream, {&operands.a, &operands.b, &operands.c});
  members.each([&](std::size_t member) { members[member].reserve({.device = needs[member]}); });
  return {distribution, division.run()};
}

}  // namespace shoal::detail::group
