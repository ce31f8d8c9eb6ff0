#include "compute/raytracer/glsl/operations.hpp"

#include <algorithm>

#include "compute/raytracer/glsl/scalar_operations.hpp"

namespace warpglass::raytracer {
namespace {

using enum glslang::TOperator;
using Terms = std::vector<Term>;

template <class Make>
Terms generated(std::size_t count, const Make& make) {
  Terms terms(count);
  for (std::size_t i = 0; i < count; ++i) {
    terms[i] = make(i);
  }
  return terms;
}

Term dot_product(const Terms& a, const Terms& b) {
  Term sum = a[0] * b[0];
  for (std::size_t i = 1; i < a.size(); ++i) {
    sum = sum + a[i] * b[i];
  }
  return sum;
}

Term length_of(const Terms& a) {
  return a.size() == 1 ? a[0].with(Op::abs) : dot_product(a, a).with(Op::sqrt);
}

Terms scaled(const Terms& a, Term factor) {
  return generated(a.size(), [&](std::size_t i) { return a[i] * factor; });
}

Terms difference(const Terms& a, const Terms& b) {
  return generated(a.size(), [&](std::size_t i) { return a[i] - b[i]; });
}

/// The product of two matrices, of which the first has `inner` columns. A vector is a row or a column.
Terms matrix_product(const Terms& a, const Terms& b, std::size_t inner) {
  const std::size_t rows = a.size() / inner;
  return generated(rows * (b.size() / inner), [&](std::size_t i) {
    return dot_product(generated(inner, [&](std::size_t k) { return a[k * rows + i % rows]; }),
                       generated(inner, [&](std::size_t k) { return b[i / rows * inner + k]; }));
  });
}

Term determinant(const Terms& matrix, std::size_t side);

Term cofactor(const Terms& matrix, std::size_t side, std::size_t column, std::size_t row) {
  Terms rest;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i / side != column && i % side != row) {
      rest.push_back(matrix[i]);
    }
  }
  return (column + row) % 2 == 0 ? determinant(rest, side - 1) : -determinant(rest, side - 1);
}

Term determinant(const Terms& matrix, std::size_t side) {
  const auto of_first_column = [&](std::size_t row) { return cofactor(matrix, side, 0, row); };
  return side == 1 ? matrix[0] : dot_product(generated(side, of_first_column), matrix);
}

Terms refracted(const Terms& incident, const Terms& normal, Term ratio) {
  const Term cosine = dot_product(normal, incident);
  const Term squared = -(ratio * ratio * (-(cosine * cosine) + 1)) + 1;
  const Terms bent =
      difference(scaled(incident, ratio), scaled(normal, ratio * cosine + squared.with(Op::sqrt)));
  return generated(bent.size(),
                   [&](std::size_t i) { return (squared < 0).select(ratio.number(0), bent[i]); });
}

class Operation {
 public:
  Operation(ProgramBuilder& builder, const std::vector<TypedValue>& arguments, const glslang::TType& result)
      : arguments_(arguments), result_(result), size_(result.computeNumComponents()), zero_{&builder} {
    for (const TypedValue& argument : arguments) {
      values_.push_back(
          generated(argument.parts.size(), [&](std::size_t i) { return Term{&builder, argument.parts[i]}; }));
    }
    values_.resize(std::max<std::size_t>(values_.size(), 3), Terms(1));
  }

  std::optional<Terms> emit(glslang::TOperator op) const {
    if ((op > EOpConstructGuardStart && op < EOpConstructGuardEnd) ||
        (op >= EOpConvInt8ToBool && op <= EOpConvUvec2ToAccStruct)) {
      return constructed();
    }
    if (op == EOpEqual || op == EOpNotEqual) {
      return Terms{op == EOpEqual ? are_equal() : !are_equal()};
    }
    if (op == EOpMix && arguments_[2].type->getBasicType() == glslang::EbtBool) {
      return generated(size_, [&](std::size_t i) { return part(2, i).select(part(1, i), part(0, i)); });
    }
    if (auto terms = of_vectors(op)) {
      return terms;
    }
    if (auto terms = of_matrices(op)) {
      return terms;
    }
    return of_components(op == EOpVectorTimesScalar || op == EOpMatrixTimesScalar ? EOpMul : op);
  }

 private:
  /// A scalar argument goes with every component.
  Term part(std::size_t argument, std::size_t index) const {
    return values_[argument][index % values_[argument].size()];
  }

  std::optional<Terms> of_components(glslang::TOperator op) const {
    const Scalar type = scalars_of(*arguments_[0].type)[0];
    Terms terms;
    for (std::size_t i = 0; i < size_; ++i) {
      const std::optional<Term> term = emit_scalar_operation(op, type, part(0, i), part(1, i), part(2, i));
      if (!term) {
        return std::nullopt;
      }
      terms.push_back(*term);
    }
    return terms;
  }

  static Term combined(const Terms& terms, Op op) {
    Term all = terms[0];
    std::for_each(terms.begin() + 1, terms.end(), [&](Term term) { all = all.with(op, term); });
    return all;
  }

  Term are_equal() const {
    const std::vector<Scalar> types = scalars_of(*arguments_[0].type);
    const auto is_equal = [&](std::size_t i) {
      return part(0, i).with(types[i] == Scalar::real ? Op::equal : Op::int_equal, part(1, i));
    };
    return combined(generated(types.size(), is_equal), Op::bit_and);
  }

  std::optional<Terms> of_vectors(glslang::TOperator op) const {
    const Terms& a = values_[0];
    const Terms& b = values_[1];
    switch (op) {
      case EOpAny:
      case EOpAll:
        return Terms{combined(a, op == EOpAny ? Op::bit_or : Op::bit_and)};
      case EOpDot:
        return Terms{dot_product(a, b)};
      case EOpLength:
        return Terms{length_of(a)};
      case EOpDistance:
        return Terms{length_of(difference(a, b))};
      case EOpNormalize:
        return scaled(a, dot_product(a, a).with(Op::inverse_sqrt));
      case EOpCross:
        return Terms{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
      case EOpReflect:
        return difference(a, scaled(b, dot_product(a, b) * 2));
      case EOpRefract:
        return refracted(a, b, part(2, 0));
      case EOpFaceForward:
        return scaled(a, (dot_product(b, values_[2]) < 0).select(zero_.number(1), zero_.number(-1)));
      default:
        return std::nullopt;
    }
  }

  std::optional<Terms> of_matrices(glslang::TOperator op) const {
    const Terms& a = values_[0];
    const std::size_t columns = arguments_[0].type->getMatrixCols();
    switch (op) {
      case EOpVectorTimesMatrix:
        return matrix_product(a, values_[1], a.size());
      case EOpMatrixTimesVector:
      case EOpMatrixTimesMatrix:
        return matrix_product(a, values_[1], columns);
      case EOpOuterProduct:
        return matrix_product(a, values_[1], 1);
      case EOpTranspose:
        return generated(size_,
                         [&](std::size_t i) { return a[i % columns * (size_ / columns) + i / columns]; });
      case EOpDeterminant:
        return Terms{determinant(a, columns)};
      case EOpMatrixInverse:
        return scaled(
            generated(size_, [&](std::size_t i) { return cofactor(a, columns, i % columns, i / columns); }),
            zero_.number(1) / determinant(a, columns));
      default:
        return std::nullopt;
    }
  }

  Terms constructed() const {
    const std::vector<Scalar> types = scalars_of(result_);
    Terms given;
    for (std::size_t argument = 0; argument < arguments_.size(); ++argument) {
      const std::vector<Scalar> from = scalars_of(*arguments_[argument].type);
      for (std::size_t i = 0; i < from.size(); ++i) {
        given.push_back(converted(part(argument, i), from[i], types[given.size() % size_]));
      }
    }
    const glslang::TType& first = *arguments_[0].type;
    if (!result_.isMatrix() || result_.isArray() || (given.size() > 1 && !first.isMatrix())) {
      return generated(size_, [&](std::size_t i) { return given[i % given.size()]; });
    }

    // A matrix from a scalar is diagonal, and one from another matrix is completed by the identity.
    return generated(size_, [&](std::size_t i) {
      const auto [column, row] = std::div(static_cast<int>(i), result_.getMatrixRows());
      if (column < first.getMatrixCols() && row < first.getMatrixRows()) {
        return given[column * first.getMatrixRows() + row];
      }
      return column != row ? zero_ : (first.isMatrix() ? zero_.number(1) : given[0]);
    });
  }

  const std::vector<TypedValue>& arguments_;
  const glslang::TType& result_;
  std::size_t size_;
  Term zero_;
  std::vector<Terms> values_;
};

}  // namespace

std::vector<Scalar> scalars_of(const glslang::TType& type) {
  std::vector<Scalar> element;
  if (type.isStruct()) {
    for (const glslang::TTypeLoc& member : *type.getStruct()) {
      std::ranges::copy(scalars_of(*member.type), std::back_inserter(element));
    }
  } else if (type.getBasicType() == glslang::EbtBool) {
    element = {Scalar::boolean};
  } else if (type.isIntegerDomain()) {
    element = {type.getBasicType() == glslang::EbtInt ? Scalar::integer : Scalar::natural};
  } else {
    element = {Scalar::real};
  }
  std::vector<Scalar> all(type.computeNumComponents());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = element[i % element.size()];
  }
  return all;
}

std::optional<Components> emit_operation(ProgramBuilder& builder, glslang::TOperator op,
                                         const std::vector<TypedValue>& arguments,
                                         const glslang::TType& result) {
  const std::optional<Terms> terms =
      arguments.empty() ? std::nullopt : Operation(builder, arguments, result).emit(op);
  if (!terms) {
    return std::nullopt;
  }
  Components parts(terms->size());
  std::ranges::transform(*terms, parts.begin(), &Term::index);
  return parts;
}

}  // namespace warpglass::raytracer
