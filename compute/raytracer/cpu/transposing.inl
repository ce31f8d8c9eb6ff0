// Transposes between SIMD structures of arrays and scalar arrays of structures, four words at a time.

/// Storage for one `One` in each lane, padded to a multiple of four words.
template <class One>
struct alignas(64) Records {
  static constexpr std::size_t word_bytes = 4;
  static constexpr std::size_t words = sizeof(One) / word_bytes;
  static constexpr std::size_t stride = (words + 3) / 4 * 4;

  std::array<float, lanes * stride> values;

  One operator[](int lane) const {
    One one;
    std::memcpy(static_cast<void*>(&one), &values[lane * stride], sizeof(One));
    return one;
  }

  void* place(int lane) { return &values[lane * stride]; }
};

#if HWY_TARGET == HWY_SCALAR

template <class Wide, class Row>
Wide from_rows(const Row& row) {
  Wide wide;
  std::memcpy(static_cast<void*>(&wide), row(0), sizeof(Wide));
  return wide;
}

template <std::size_t stride, class Wide>
void to_rows(const Wide& wide, float* rows) {
  std::memcpy(rows, &wide, sizeof(Wide));
}

#else

/// Loads each block of four lanes from the row of its first lane, counted from `lane`.
template <class Width, class Row>
hn::Vec<Width> load_blocks(Width width, const Row& row, std::size_t lane, std::size_t word) {
  if constexpr (hn::MaxLanes(Width{}) == 4) {
    return hn::LoadU(width, static_cast<const float*>(row(lane)) + word);
  } else {
    const hn::Half<Width> half;
    return hn::Combine(width, load_blocks(half, row, lane + hn::MaxLanes(half), word),
                       load_blocks(half, row, lane, word));
  }
}

template <class Width>
void store_blocks(Width width, hn::Vec<Width> blocks, float* to, std::size_t stride) {
  if constexpr (hn::MaxLanes(Width{}) == 4) {
    hn::StoreU(blocks, width, to);
  } else {
    const hn::Half<Width> half;
    store_blocks(half, hn::LowerHalf(half, blocks), to, stride);
    store_blocks(half, hn::UpperHalf(half, blocks), to + hn::MaxLanes(half) / 4 * stride, stride);
  }
}

/// A 4×4 transpose in each block of four lanes.
inline std::array<Real, 4> transposed(const std::array<Real, 4>& rows) {
  const Tag<float> tag;
  const auto a = hn::InterleaveLower(tag, rows[0].all, rows[2].all);
  const auto b = hn::InterleaveLower(tag, rows[1].all, rows[3].all);
  const auto c = hn::InterleaveUpper(tag, rows[0].all, rows[2].all);
  const auto d = hn::InterleaveUpper(tag, rows[1].all, rows[3].all);
  return {Real(hn::InterleaveLower(tag, a, b)), Real(hn::InterleaveUpper(tag, a, b)),
          Real(hn::InterleaveLower(tag, c, d)), Real(hn::InterleaveUpper(tag, c, d))};
}

/// Gathers a SIMD structure. `row` gives each lane's address.
template <class Wide, class Row>
Wide from_rows(const Row& row) {
  Words<Wide> words;
#pragma GCC unroll 16
  for (std::size_t first = 0; first < words.size(); first += 4) {
    const auto blocks = [&](std::size_t lane) { return Real(load_blocks(Tag<float>{}, row, lane, first)); };
    const std::array<Real, 4> columns = transposed({blocks(0), blocks(1), blocks(2), blocks(3)});
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      if (first + i < words.size()) {
        words[first + i] = columns[i];
      }
    }
  }
  return __builtin_bit_cast(Wide, words);
}

template <std::size_t stride, class Wide>
void to_rows(const Wide& wide, float* rows) {
  const auto words = __builtin_bit_cast(Words<Wide>, wide);
#pragma GCC unroll 16
  for (std::size_t first = 0; first < words.size(); first += 4) {
    const auto column = [&](std::size_t index) { return words[std::min(first + index, words.size() - 1)]; };
    const std::array<Real, 4> blocks = transposed({column(0), column(1), column(2), column(3)});
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      store_blocks(Tag<float>{}, blocks[i].all, rows + i * stride + first, 4 * stride);
    }
  }
}

#endif

template <class One, class Wide>
auto split(const Wide& wide) {
  static_assert(sizeof(Wide) == lanes * sizeof(One));
  if constexpr (std::is_arithmetic_v<One>) {
    return __builtin_bit_cast(std::array<One, lanes>, wide);
  } else {
    Records<One> records;
    to_rows<Records<One>::stride>(wide, records.values.data());
    return records;
  }
}

template <class Body>
void for_lanes(Mask active, const Body& body) {
  for (unsigned left = bits_of(active); left != 0; left &= left - 1) {
    body(__builtin_ctz(left));
  }
}

/// Calls a scalar function for each active lane. The other lanes get zeros.
template <class Result, class Body, class... Arguments>
Result each_lane(Mask active, const Body& body, const Arguments&... arguments) {
  using One = std::invoke_result_t<Body, typename Arguments::One...>;
  static_assert(sizeof(Result) == lanes * sizeof(One));
  Records<One> results;
  for_lanes(!active, [&](int lane) {
    std::fill_n(&results.values[lane * Records<One>::stride], Records<One>::stride, 0.0F);
  });
  const auto call = [&](const auto&... columns) {
    // Construct in place: a copy would load wide words from recent narrow stores, and stall store forwarding.
    for_lanes(active, [&](int lane) { new (results.place(lane)) One(body(columns[lane]...)); });
  };
  call(split<typename Arguments::One>(arguments)...);
  return from_rows<Result>([&](int lane) { return results.place(lane); });
}

template <class Result, class Find, class... Arguments>
Result read_lanes(Mask active, const Find& find, const Arguments&... arguments) {
  using One = std::remove_pointer_t<std::invoke_result_t<Find, typename Arguments::One...>>;
  static_assert(sizeof(Result) == lanes * sizeof(One) && sizeof(One) % 16 == 0);
  const unsigned bits = bits_of(active);
  if (bits == 0) {
    return {};
  }
  const auto first = [&](Whole values) { return split<int>(values)[__builtin_ctz(bits)]; };
  if (!any_lane(active && (!(arguments == first(arguments)) || ...))) {
    const auto* values = reinterpret_cast<const std::byte*>(find(first(arguments)...));
    Words<Result> words;
#pragma GCC unroll 32
    for (std::size_t i = 0; i < words.size(); ++i) {
      float value = 0;
      std::memcpy(&value, values + i * sizeof(float), sizeof(float));
      words[i] = value;
    }
    return __builtin_bit_cast(Result, words);
  }
  // Inactive lanes repeat an active one, since a loop of fixed length costs less than the branches.
  const auto filled = [&](Whole values) { return split<int>(select(active, values, first(values))); };
  const auto read = [&](const auto&... columns) {
    std::array<const void*, lanes> rows;
    for (int lane = 0; lane < lanes; ++lane) {
      rows[lane] = find(columns[lane]...);
    }
    return from_rows<Result>([&](int lane) { return rows[lane]; });
  };
  return read(filled(arguments)...);
}

/// Loads `count` items into lanes. The remaining lanes repeat the last item.
template <class Wide, class One>
Wide joined(const One* items, int count) {
  static_assert(sizeof(Wide) == lanes * sizeof(One) && sizeof(One) % 16 == 0);
  return from_rows<Wide>([&](int lane) -> const void* { return items + std::min(lane, count - 1); });
}

/// A compressing store of the active lanes. Returns their number.
template <class Wide, class One>
int put(const Wide& wide, Mask active, One* items) {
  if (sizeof(One) % 16 == 0 && !any_lane(!active)) {
    to_rows<Records<One>::stride>(wide, reinterpret_cast<float*>(items));
    return lanes;
  }
  const auto records = split<One>(wide);
  int count = 0;
  for_lanes(active, [&](int lane) { items[count++] = records[lane]; });
  return count;
}
