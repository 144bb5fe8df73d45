// What each PTX instruction computes, as NVIDIA's "Parallel Thread Execution ISA" defines it.
// Approximate instructions are exact here, and .ftz flushes nothing.
#include "ptx.h"
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

using std::string;
using u32 = uint32_t;
using u64 = uint64_t;
using half = _Float16;

template <class T> T from_bits(u64 bits)
{
    if constexpr (std::is_same_v<T, bool>) return bits & 1;
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T> u64 to_bits(T value)
{
    u64 bits = 0;
    if constexpr (std::is_integral_v<T>)
        return value; // a signed one is extended, as a load into a wider register needs
    memcpy(&bits, &value, sizeof value);
    return bits;
}

// Makes an instruction of a function of its operands. The first operand gets the result.
template <class F, class R, class... A, size_t... n> Run each_lane(R (F::*)(A...) const, std::index_sequence<n...>)
{
    return [](const Instruction &op, const Warp &warp, Mask mask) {
        u64 *result = warp[op.operands[0]];
        const u64 *rows[] = {warp[op.operands[n + 1]]...};
        FOR_LANES (lane, mask)
            result[lane] = to_bits(F()(from_bits<A>(rows[n][lane])...));
    };
}
template <class F, class R, class... A> Run each_lane(R (F::*call)(A...) const)
{
    return each_lane(call, std::index_sequence_for<A...>());
}
template <class F> Run each(F) { return each_lane(&F::operator()); }

struct Opcode : std::vector<string> {
    bool has(const char *word) const { return std::find(begin() + 1, end(), word) != end(); }
};

template <class F> Run by_type(const string &type, F choose)
{
    if (type == "f32") return choose(float());
    if (type == "f64") return choose(double());
    if (type == "f16") return choose(half());
    if (type == "s16") return choose(int16_t());
    if (type == "s32") return choose(int32_t());
    if (type == "s64") return choose(int64_t());
    if (type == "s8") return choose(int8_t());
    if (type.ends_with("64")) return choose(u64());
    if (type.ends_with("32")) return choose(u32());
    if (type.ends_with("16")) return choose(uint16_t());
    return choose(uint8_t()); // a predicate too: only its lowest bit counts
}

template <class T> Run comparison(const string &how)
{
    if (how == "eq") return each([](T a, T b) { return a == b; });
    if (how == "ne") return each([](T a, T b) { return a < b || a > b; });
    if (how == "lt") return each([](T a, T b) { return a < b; });
    if (how == "le") return each([](T a, T b) { return a <= b; });
    if (how == "gt") return each([](T a, T b) { return a > b; });
    if (how == "ge") return each([](T a, T b) { return a >= b; });
    // These also hold for NaN.
    if (how == "equ") return each([](T a, T b) { return !(a < b || a > b); });
    if (how == "neu") return each([](T a, T b) { return a != b; });
    if (how == "ltu") return each([](T a, T b) { return !(a >= b); });
    if (how == "leu") return each([](T a, T b) { return !(a > b); });
    if (how == "gtu") return each([](T a, T b) { return !(a <= b); });
    if (how == "geu") return each([](T a, T b) { return !(a < b); });
    return nullptr;
}

template <class T> Run on_floats(const Opcode &op)
{
    const string &name = op[0];
    if (name == "add" && op.has("rz"))
        return each([](T a, T b) {
            long double exact = (long double)a + b;
            return std::abs(T(exact)) > std::abs(exact) ? std::nextafter(T(exact), T(0)) : T(exact);
        });
    if (op.has("rz") || op.has("rm") || op.has("rp") || op.has("sat")) return nullptr;
    if (name == "add") return each([](T a, T b) { return a + b; });
    if (name == "sub") return each([](T a, T b) { return a - b; });
    if (name == "mul") return each([](T a, T b) { return a * b; });
    if (name == "div") return each([](T a, T b) { return a / b; });
    if (name == "fma") return each([](T a, T b, T c) { return std::fma(a, b, c); });
    if (name == "min") return each([](T a, T b) { return std::fmin(a, b); });
    if (name == "max") return each([](T a, T b) { return std::fmax(a, b); });
    if (name == "abs") return each([](T a) { return std::abs(a); });
    if (name == "neg") return each([](T a) { return -a; });
    if (name == "rcp") return each([](T a) { return 1 / a; });
    if (name == "sqrt") return each([](T a) { return std::sqrt(a); });
    if (name == "rsqrt") return each([](T a) { return 1 / std::sqrt(a); });
    if (name == "ex2") return each([](T a) { return std::exp2(a); });
    if (name == "lg2") return each([](T a) { return std::log2(a); });
    if (name == "sin") return each([](T a) { return std::sin(a); });
    if (name == "cos") return each([](T a) { return std::cos(a); });
    return nullptr;
}

template <class T> Run on_integers(const Opcode &op)
{
    static constexpr u32 WIDTH = 8 * sizeof(T);
    const string &name = op[0];
    if (name == "add") return each([](T a, T b) { return u64(a) + u64(b); });
    if (name == "sub") return each([](T a, T b) { return u64(a) - u64(b); });
    if (name == "mul" && op.has("hi")) return each([](T a, T b) { return T(__int128(a) * b >> WIDTH); });
    if (name == "mul") return each([](T a, T b) { return u64(a) * u64(b); }); // .lo and .wide
    if (name == "mad" && op.has("lo")) return each([](T a, T b, T c) { return u64(a) * u64(b) + u64(c); });
    if (name == "div") return each([](T a, T b) { return b ? T(a / b) : T(-1); });
    if (name == "rem") return each([](T a, T b) { return b ? T(a % b) : a; });
    if (name == "min") return each([](T a, T b) { return std::min(a, b); });
    if (name == "max") return each([](T a, T b) { return std::max(a, b); });
    if (name == "abs") return each([](T a) { return a > 0 ? u64(a) : -u64(a); });
    if (name == "neg") return each([](T a) { return -u64(a); });
    if (name == "not") return each([](T a) { return T(~a); });
    if (name == "and") return each([](T a, T b) { return T(a & b); });
    if (name == "or") return each([](T a, T b) { return T(a | b); });
    if (name == "xor") return each([](T a, T b) { return T(a ^ b); });
    if (name == "shl") return each([](T a, u32 n) { return n < WIDTH ? u64(a) << n : 0; });
    if (name == "shr") return each([](T a, u32 n) { return T(__int128(a) >> std::min(n, WIDTH)); });
    if constexpr (std::is_unsigned_v<T>) {
        static constexpr auto ones = [](u32 count) { return T((__int128(1) << std::min(count & 255, WIDTH)) - 1); };
        if (name == "clz") return each([](T a) { return std::countl_zero(a); });
        if (name == "popc") return each([](T a) { return std::popcount(a); });
        if (name == "bfe")
            return each(
                [](T a, u32 at, u32 count) { return (at & 255) < WIDTH ? T(a >> (at & 255) & ones(count)) : T(0); });
        if (name == "bfi")
            return each(
                [](T a, T b, u32 at, u32 count) { return T((b & ~(ones(count) << at)) | (a & ones(count)) << at); });
    }
    return nullptr;
}

// add.cc, subc, madc.hi and their kin, on 32 bits.
template <char kind, bool takes_carry, bool gives_carry>
void with_carry(const Instruction &op, const Warp &warp, Mask mask)
{
    FOR_LANES (lane, mask) {
        auto get = [&](int n) -> u64 { return u32(warp[op.operands[n]][lane]); };
        u64 carry = takes_carry ? warp[CARRY][lane] : 0, product = get(1) * get(2);
        u64 sum = kind == '+'   ? get(1) + get(2) + carry
                  : kind == '-' ? get(1) - get(2) - carry
                                : (kind == 'l' ? u32(product) : product >> 32) + get(3) + carry;
        warp[op.operands[0]][lane] = u32(sum);
        if (gives_carry) warp[CARRY][lane] = sum >> 32 & 1;
    }
}
template <char kind> Run with_carry(const Opcode &op)
{
    return !op[0].ends_with('c') ? with_carry<kind, false, true>
           : op.has("cc")        ? with_carry<kind, true, true>
                                 : with_carry<kind, true, false>;
}

template <class To, class From, double (*round)(double)> Run rounded()
{
    return each([](From value) {
        double whole = round(value);
        if constexpr (std::is_integral_v<To>) { // it saturates, and NaN gives 0
            using Limits = std::numeric_limits<To>;
            return whole != whole                   ? To(0)
                   : whole <= Limits::min()         ? Limits::min()
                   : whole >= double(Limits::max()) ? Limits::max()
                                                    : To(whole);
        }
        else
            return To(whole);
    });
}

template <class To, class From> Run conversion(const Opcode &op)
{
    if constexpr (!std::is_integral_v<From>) {
        if (op.has("rni")) return rounded<To, From, nearbyint>();
        if (op.has("rzi")) return rounded<To, From, trunc>();
        if (op.has("rmi")) return rounded<To, From, floor>();
        if (op.has("rpi")) return rounded<To, From, ceil>();
    }
    return op.has("rz") || op.has("sat") ? nullptr : each([](From value) { return To(value); });
}

enum Space { GLOBAL, SHARED, LOCAL, PARAMETERS };

template <Space space> char *locate(const Warp &warp, int lane, u64 address, size_t size)
{
    REQUIRE(space == PARAMETERS || address % size == 0, ILLEGAL_ADDRESS);
    if (space == GLOBAL)
        return REQUIRE(on_device((char *)address), ILLEGAL_ADDRESS), (char *)address;
    if (space == LOCAL)
        return REQUIRE(address + size <= warp.local_size, ILLEGAL_ADDRESS),
               warp.local + lane * warp.local_size + address;
    auto &memory = space == SHARED ? warp.block->shared : warp.block->parameters;
    return REQUIRE(u32(address) + size <= memory.size(), ILLEGAL_ADDRESS), memory.data() + u32(address);
}

template <class T, Space space> Run memory_access(const Opcode &op)
{
    if (op[0] == "ld")
        return [](const Instruction &op, const Warp &warp, Mask mask) {
            size_t count = op.operands.size() - 1;
            FOR_LANES (lane, mask) {
                T *values = (T *)locate<space>(warp, lane, warp[op.operands[0]][lane] + op.offset, count * sizeof(T));
                for (size_t n = 0; n < count; n++)
                    warp[op.operands[n + 1]][lane] = to_bits(values[n]);
            }
        };
    if (op[0] == "st")
        return [](const Instruction &op, const Warp &warp, Mask mask) {
            size_t count = op.operands.size() - 1;
            bool is_spoiled = space == GLOBAL && !std::is_integral_v<T> && writes_nan;
            FOR_LANES (lane, mask) {
                T *values = (T *)locate<space>(warp, lane, warp[op.operands[0]][lane] + op.offset, count * sizeof(T));
                for (size_t n = 0; n < count; n++)
                    values[n] = from_bits<T>(is_spoiled ? ~u64() : warp[op.operands[n + 1]][lane]);
            }
        };
    if (!op.has("add") && !op.has("cas")) return nullptr;
    return [](const Instruction &op, const Warp &warp, Mask mask) {
        FOR_LANES (lane, mask) {
            auto get = [&](int n) { return from_bits<T>(warp[op.operands[n]][lane]); };
            T &value = *(T *)locate<space>(warp, lane, warp[op.operands[1]][lane] + op.offset, sizeof(T)), old = value;
            bool is_sum = op.operands.size() == 3;
            value = is_sum ? T(old + get(2)) : old == get(2) ? get(3) : old;
            warp[op.operands[0]][lane] = to_bits(old);
        }
    };
}

// The operands are the result, whether the source lane exists, the value, the lane, and its bounds.
template <char mode> void shuffle(const Instruction &op, const Warp &warp, Mask mask)
{
    Row values;
    memcpy(values, warp[op.operands[2]], sizeof values);
    FOR_LANES (each_lane, mask) {
        int lane = each_lane, step = warp[op.operands[3]][lane] & 31, bounds = warp[op.operands[4]][lane],
            segment = bounds >> 8 & 31;
        int lowest = lane & segment, limit = lowest | (bounds & 31 & ~segment);
        int source = mode == 'u' ? lane - step : mode == 'd' ? lane + step : lowest | (step & ~segment);
        bool exists = mode == 'u' ? source >= limit : source <= limit;
        warp[op.operands[0]][lane] = !exists ? values[lane] : mask >> source & 1 ? values[source] : ~u32(); // poison
        warp[op.operands[1]][lane] = exists;
    }
}

static Run across_lanes(const Opcode &op)
{
    if (op[0] == "shfl")
        return op.has("up") ? shuffle<'u'> : op.has("down") ? shuffle<'d'> : op.has("idx") ? shuffle<'i'> : nullptr;
    if (op.has("warp")) return [](const Instruction &, const Warp &, Mask) {};
    if (op.has("red") && op.has("and"))
        return [](const Instruction &op, const Warp &warp, Mask mask) {
            FOR_LANES (lane, mask)
                warp[op.operands[0]][lane] = warp.block->all;
        };
    if (!op.has("ballot")) return nullptr;
    return [](const Instruction &op, const Warp &warp, Mask mask) {
        u32 votes = 0;
        FOR_LANES (lane, mask)
            votes |= (warp[op.operands[1]][lane] & 1) << lane;
        FOR_LANES (lane, mask)
            warp[op.operands[0]][lane] = votes & warp[op.operands[2]][lane];
    };
}

static Run find(const Opcode &op)
{
    const string &name = op[0], &type = op.back();
    if (name == "mov" || name == "cvta") return each([](u64 a) { return a; }); // each space has addresses of its own
    if (name == "selp") return each([](u64 a, u64 b, bool first) { return first ? a : b; });
    if (name == "shfl" || name == "vote" || name == "bar") return across_lanes(op);
    if (name == "pack" && type == "b64") return each([](u32 low, u32 high) { return u64(high) << 32 | low; });
    if (name == "prmt" && op.size() == 2)
        return each([](u32 low, u32 high, u32 choices) {
            u32 result = 0;
            for (int n = 0; n < 4; n++, choices >>= 4) {
                int8_t byte = (u64(high) << 32 | low) >> 8 * (choices & 7);
                result |= u32(uint8_t(choices & 8 ? byte >> 7 : byte)) << 8 * n;
            }
            return result;
        });
    if (name == "unpack" && type == "b64")
        return [](const Instruction &op, const Warp &warp, Mask mask) {
            FOR_LANES (lane, mask) {
                u64 whole = warp[op.operands[2]][lane];
                warp[op.operands[0]][lane] = u32(whole), warp[op.operands[1]][lane] = whole >> 32;
            }
        };
    if (op.has("cc") || name == "addc" || name == "subc" || name == "madc")
        return type != "u32"    ? nullptr
               : name[0] == 'a' ? with_carry<'+'>(op)
               : name[0] == 's' ? with_carry<'-'>(op)
               : op.has("lo")   ? with_carry<'l'>(op)
                                : with_carry<'h'>(op);
    if (name == "set" && op.has("eq") && type == "f16") return each([](half a, half b) { return half(a == b); });
    if (name == "fma" && type == "f16")
        return each([](half a, half b, half c) { return half(double(a) * double(b) + double(c)); });
    return by_type(type, [&]<class T>(T) -> Run {
        if (name == "cvt") return by_type(op.end()[-2], [&]<class To>(To) { return conversion<To, T>(op); });
        if (name == "setp") return comparison<T>(op[1]);
        if (name == "ld" || name == "st" || name == "atom")
            return op.has("shared")  ? memory_access<T, SHARED>(op)
                   : op.has("local") ? memory_access<T, LOCAL>(op)
                   : op.has("param") ? memory_access<T, PARAMETERS>(op)
                                     : memory_access<T, GLOBAL>(op);
        if constexpr (std::is_integral_v<T>)
            return on_integers<T>(op);
        else if constexpr (sizeof(T) > 2)
            return on_floats<T>(op);
        return nullptr;
    });
}

Run semantics(const std::vector<string> &opcode)
{
    if (Run run = find({opcode})) return run;
    string text;
    for (const string &part : opcode)
        text += part + " ";
    throw Refusal{INVALID_PTX, "an instruction that is not simulated: " + text};
}
