// The instructions in which a warp's lanes work together, and cp.async.
#include <algorithm>

#include "table.hpp"

namespace {

constexpr u32 lanes = 32;
constexpr u32 full_mask = ~0U;

// What one lane brings to an instruction.
struct Lane {
  u64 value;
  u32 b, c;
};

// The lanes of `mask` run the text, in which %1 is the value, %2 its low word, %3 and %4 are b and c, and %5 is the
// mask. It leaves its results in x and p, which start as 0 and false. The predicate q says whether the value is odd.
#define WARP_INSTRUCTIONS(ROW)                                      \
  ROW(shuffle_up, "shfl.sync.up.b32 x|p, %2, %3, %4, %5;")          \
  ROW(shuffle_down, "shfl.sync.down.b32 x|p, %2, %3, %4, %5;")      \
  ROW(shuffle_butterfly, "shfl.sync.bfly.b32 x|p, %2, %3, %4, %5;") \
  ROW(shuffle_index, "shfl.sync.idx.b32 x|p, %2, %3, %4, %5;")      \
  ROW(vote_all, "vote.sync.all.pred p, q, %5;")                     \
  ROW(vote_none, "vote.sync.all.pred p, !q, %5;")                   \
  ROW(vote_any, "vote.sync.any.pred p, q, %5;")                     \
  ROW(vote_uniform, "vote.sync.uni.pred p, q, %5;")                 \
  ROW(ballot, "vote.sync.ballot.b32 x, q, %5;")                     \
  ROW(active_mask, "bar.warp.sync %5; activemask.b32 x;")           \
  ROW(match_any_32, "match.any.sync.b32 x, %2, %5;")                \
  ROW(match_any_64, "match.any.sync.b64 x, %1, %5;")                \
  ROW(match_all_32, "match.all.sync.b32 x|p, %2, %5;")              \
  ROW(match_all_64, "match.all.sync.b64 x|p, %1, %5;")              \
  ROW(reduce_add, "redux.sync.add.s32 x, %2, %5;")                  \
  ROW(reduce_min_signed, "redux.sync.min.s32 x, %2, %5;")           \
  ROW(reduce_max_signed, "redux.sync.max.s32 x, %2, %5;")           \
  ROW(reduce_min_unsigned, "redux.sync.min.u32 x, %2, %5;")         \
  ROW(reduce_max_unsigned, "redux.sync.max.u32 x, %2, %5;")         \
  ROW(reduce_and, "redux.sync.and.b32 x, %2, %5;")                  \
  ROW(reduce_or, "redux.sync.or.b32 x, %2, %5;")                    \
  ROW(reduce_xor, "redux.sync.xor.b32 x, %2, %5;")

#define AS_NAME(name, text) name,
#define AS_TEXT(name, text) text,
enum Instruction { WARP_INSTRUCTIONS(AS_NAME) instruction_count };
constexpr const char* texts[] = {WARP_INSTRUCTIONS(AS_TEXT)};

// The result is x, with p above it.
__global__ void run_in_warp([[maybe_unused]] int instruction, [[maybe_unused]] u32 mask,
                            [[maybe_unused]] const Lane* inputs, [[maybe_unused]] u64* results) {
#ifdef HAS_THE_INSTRUCTIONS
  if ((mask >> threadIdx.x & 1) == 0) return;
  const Lane in = inputs[threadIdx.x];
#define AS_CASE(name, text)                                                                                          \
  case name:                                                                                                         \
    asm volatile(                                                                                                    \
        "{ .reg .pred p, q; .reg .b32 x, y; and.b32 y, %2, 1; setp.ne.u32 q, y, 0; setp.gt.u32 p, y, 1; mov.b32 x, " \
        "0; " text " selp.b32 y, 1, 0, p; mov.b64 %0, {x, y}; }"                                                     \
        : "=l"(results[threadIdx.x])                                                                                 \
        : "l"(in.value), "r"(static_cast<u32>(in.value)), "r"(in.b), "r"(in.c), "r"(mask));                          \
    break;
  switch (instruction) { WARP_INSTRUCTIONS(AS_CASE) }
#endif
}

u64 with_predicate(u32 x, bool p) { return static_cast<u64>(p) << 32 | x; }

u64 expected_shuffle(int instruction, const std::vector<Lane>& in, int lane) {
  const int b = in[lane].b % 32;
  const int segment = in[lane].c >> 8 & 31;
  const int first = lane & segment;
  const int limit = first | (in[lane].c & 31 & ~segment);
  const int sources[] = {lane - b, lane + b, lane ^ b, first | (b & ~segment)};
  const int source = sources[instruction];
  const bool in_range = instruction == shuffle_up ? source >= limit : source <= limit;
  return with_predicate(in[in_range ? source : lane].value, in_range);
}

u32 reduced(int instruction, u32 a, u32 b) {
  switch (instruction) {
    case reduce_add: return a + b;
    case reduce_min_signed: return std::min<s32>(a, b);
    case reduce_max_signed: return std::max<s32>(a, b);
    case reduce_min_unsigned: return std::min(a, b);
    case reduce_max_unsigned: return std::max(a, b);
    case reduce_and: return a & b;
    case reduce_or: return a | b;
    default: return a ^ b;
  }
}

u64 expected_in_warp(int instruction, u32 mask, const std::vector<Lane>& in, u32 lane) {
  if (instruction <= shuffle_index) return expected_shuffle(instruction, in, lane);
  const u64 compared = instruction == match_any_64 || instruction == match_all_64 ? ~0ULL : ~0U;
  u32 odd = 0;
  u32 same = 0;
  u32 total = in[lane].value;
  for (u32 other = 0; other < lanes; ++other) {
    if ((mask >> other & 1) == 0) continue;
    odd |= (in[other].value & 1) << other;
    same |= static_cast<u32>(((in[other].value ^ in[lane].value) & compared) == 0) << other;
    if (other != lane) total = reduced(instruction, total, in[other].value);
  }
  switch (instruction) {
    case vote_all: return with_predicate(0, odd == mask);
    case vote_none: return with_predicate(0, odd == 0);
    case vote_any: return with_predicate(0, odd != 0);
    case vote_uniform: return with_predicate(0, odd == 0 || odd == mask);
    case ballot: return odd;
    case active_mask: return mask;
    case match_any_32:
    case match_any_64: return same;
    case match_all_32:
    case match_all_64: return same == mask ? with_predicate(mask, true) : 0;
    default: return total;
  }
}

void check_in_warp(int instruction, u32 mask, const std::vector<Lane>& in, Tally& tally) {
  const DeviceArray<Lane> inputs(in);
  const DeviceArray<u64> outputs(lanes);
  run_in_warp<<<1, lanes>>>(instruction, mask, inputs.data(), outputs.data());
  const std::vector<u64> results = outputs.read();
  for (u32 lane = 0; lane < lanes; ++lane) {
    char text[80];
    std::snprintf(text, sizeof text, "mask %x, value %llx, b %x, c %x, lane", mask, in[lane].value, in[lane].b,
                  in[lane].c);
    tally.expect(texts[instruction], text, lane, results[lane],
                 mask >> lane & 1 ? expected_in_warp(instruction, mask, in, lane) : 0);
  }
}

void check_shuffles(int instruction, Tally& tally) {
  Random random;
  std::vector<Lane> in(lanes);
  for (const u32 width : {32, 16, 8, 2, 1}) {
    const u32 segments = (32 - width) << 8;
    const u32 usual = segments | (instruction == shuffle_up ? 0 : 31);
    for (const u32 b : {0, 1, 5, 16, 31, 33}) {
      for (Lane& lane : in) lane = {random.next(), b, usual};
      check_in_warp(instruction, full_mask, in, tally);
    }
    // Each lane has a distance and a clamp of its own.
    for (Lane& lane : in)
      lane = {random.next(), static_cast<u32>(random.next()), segments | static_cast<u32>(random.below(32))};
    check_in_warp(instruction, full_mask, in, tally);
    if (width == 32) continue;
    for (Lane& lane : in) lane = {random.next(), 3, usual};
    check_in_warp(instruction, 0xffff0000, in, tally);
  }
}

void check_collective(int instruction, Tally& tally) {
  Random random;
  std::vector<Lane> in(lanes);
  for (const u32 mask : {full_mask, 0x0000ffffU, 0xa5a5a5a4U, 0x80000000U}) {
    // The lanes differ in these bits: none, a few, only the upper word, or all.
    for (const u64 varying : {0ULL, 0x80000003ULL, 3ULL << 32, ~0ULL}) {
      for (const u64 base : {0x7ffffff0ULL, ~0ULL}) {
        for (Lane& lane : in) lane = {base ^ (random.next() & varying), 0, 0};
        check_in_warp(instruction, mask, in, tally);
      }
    }
  }
}

constexpr u32 contenders = 96;

__global__ void contend(u32* counter, u32* tickets) {
  __shared__ u32 shared_counter;
  if (threadIdx.x == 0) shared_counter = 0;
  __syncthreads();
  tickets[threadIdx.x] = atomicAdd(counter, 1);
  tickets[contenders + threadIdx.x] = contenders + atomicInc(&shared_counter, contenders);
}

// Threads that update one address each see another value.
void check_contention(Tally& tally) {
  const DeviceArray<u32> counter(1);
  const DeviceArray<u32> tickets(std::size_t{2} * contenders);
  contend<<<1, contenders>>>(counter.data(), tickets.data());
  std::vector<u32> sorted = tickets.read();
  std::sort(sorted.begin(), sorted.end());
  for (u32 i = 0; i < sorted.size(); ++i) tally.expect("atom", "the sorted results", i, sorted[i], i);
  tally.expect("atom", "the counter", 0, counter.read()[0], contenders);
}

// Each lane has one slot of 16 bytes for each of these. %2 is the size of the source, and p is true in odd lanes.
struct Copy {
  const char* text;
  u32 bytes;
  enum { whole, sized, ignored_if_odd } source;
};
#define COPIES(ROW)                                                           \
  ROW(0, "cp.async.ca.shared.global [%0], [%1], 4;", 4, whole)                \
  ROW(1, "cp.async.ca.shared.global [%0], [%1], 8;", 8, whole)                \
  ROW(2, "cp.async.cg.shared.global [%0], [%1], 16;", 16, whole)              \
  ROW(3, "cp.async.ca.shared.global [%0], [%1], 4, %2;", 4, sized)            \
  ROW(4, "cp.async.ca.shared.global [%0], [%1], 8, %2;", 8, sized)            \
  ROW(5, "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;", 16, sized) \
  ROW(6, "cp.async.ca.shared.global [%0], [%1], 16, p;", 16, ignored_if_odd)
#define AS_COPY(index, text, bytes, source) {text, bytes, Copy::source},
constexpr Copy copies[] = {COPIES(AS_COPY)};
constexpr u32 copy_count = sizeof copies / sizeof(Copy);
constexpr u32 untouched = 0xee;

__global__ void copy_asynchronously([[maybe_unused]] const uint4* source, [[maybe_unused]] uint4* results) {
#ifdef HAS_THE_INSTRUCTIONS
  __shared__ uint4 slots[copy_count][lanes];
  const u32 lane = threadIdx.x;
  const u32 filler = untouched * 0x01010101;
  for (auto& slot : slots) slot[lane] = make_uint4(filler, filler, filler, filler);
#define AS_STATEMENT(index, text, bytes, kind)                                                                     \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; " text                                                       \
               " cp.async.commit_group; }" ::"r"(static_cast<u32>(__cvta_generic_to_shared(&slots[index][lane]))), \
               "l"(__cvta_generic_to_global(source + lane)), "r"(lane % ((bytes) + 1)), "r"(lane % 2)              \
               : "memory");
  COPIES(AS_STATEMENT)
  asm volatile("cp.async.wait_group %0;" ::"n"(copy_count - 1) : "memory");
  results[lane] = slots[0][lane];
  asm volatile("cp.async.wait_all;" ::: "memory");
  for (u32 copy = 1; copy < copy_count; ++copy) results[copy * lanes + lane] = slots[copy][lane];
#endif
}

void check_asynchronous_copies(Tally& tally) {
  constexpr u32 row_bytes = lanes * sizeof(uint4);
  std::vector<u8> bytes(row_bytes);
  for (u32 i = 0; i < row_bytes; ++i) bytes[i] = 1 + i % 199;
  const DeviceArray<u8> source(bytes);
  const DeviceArray<u8> outputs(std::size_t{copy_count} * row_bytes);
  copy_asynchronously<<<1, lanes>>>(reinterpret_cast<const uint4*>(source.data()),
                                    reinterpret_cast<uint4*>(outputs.data()));
  const std::vector<u8> results = outputs.read();
  for (u32 i = 0; i < results.size(); ++i) {
    const Copy& copy = copies[i / row_bytes];
    const u32 lane = i / 16 % lanes;
    const u32 read[] = {copy.bytes, lane % (copy.bytes + 1), lane % 2 == 1 ? 0 : copy.bytes};
    const u32 filled = i % 16 < read[copy.source] ? bytes[i % row_bytes] : 0;
    tally.expect(copy.text, "byte", i % row_bytes, results[i], i % 16 < copy.bytes ? filled : untouched);
  }
}

}  // namespace

void check_warp_instructions(Tally& tally) {
  for (int instruction = 0; instruction < instruction_count; ++instruction) {
    (instruction <= shuffle_index ? check_shuffles : check_collective)(instruction, tally);
  }
  check_contention(tally);
  check_asynchronous_copies(tally);
}
