// Runs a kernel: one block after another, and in a block one warp after another up to each barrier.
// Of a warp's lanes, those that are earliest in the code go first, so that they meet again.
#include "ptx.h"
#include <climits>
#include <cstring>
#include <utility>

static Mask holding(const uint64_t *predicate, Mask lanes)
{
    Mask found = 0;
    FOR_LANES (lane, lanes)
        found |= (predicate[lane] & 1) << lane;
    return found;
}

static Mask lanes_at(const Warp &warp, Mask lanes, int place)
{
    Mask found = 0;
    FOR_LANES (lane, lanes)
        found |= Mask(warp.next[lane] == place) << lane;
    return found;
}

static int earliest(const Warp &warp, Mask lanes)
{
    int place = INT_MAX;
    FOR_LANES (lane, lanes)
        place = std::min(place, warp.next[lane]);
    return place;
}

// Runs these lanes, which are at one place, until they part, stop, or catch up with others.
static void run_together(const Kernel &kernel, Warp &warp, Mask lanes, int at, int others, bool must_go_on)
{
    auto move = [&](Mask which, int place) {
        FOR_LANES (lane, which)
            warp.next[lane] = place;
    };
    for (; at < others; at++, must_go_on = false) {
        const Instruction &op = kernel.code[at];
        Mask chosen = op.guard < 0 ? lanes : holding(warp[op.guard], lanes) ^ (op.is_negated ? lanes : 0);
        if (!chosen) continue;
        if (op.kind == Instruction::PLAIN) {
            op.run(op, warp, chosen);
            continue;
        }
        if (op.kind == Instruction::BRANCH && chosen == lanes) {
            at = op.offset - 1;
            continue;
        }
        move(lanes, at + 1);
        if (op.kind == Instruction::BRANCH)
            move(chosen, op.offset);
        else if (op.kind == Instruction::RETURN)
            FOR_LANES (lane, chosen)
                warp.next[lane] = warp[op.operands[0]][lane];
        else if (op.kind == Instruction::EXIT)
            warp.alive &= ~chosen;
        else if (op.kind == Instruction::BARRIER) {
            warp.at_barrier |= chosen;
            warp.block->all_so_far &= holding(warp[op.operands[0]], chosen) == chosen;
        }
        else {
            chosen |= lanes_at(warp, warp.waiting, at);
            Mask missing = warp[op.operands.back()][__builtin_ctz(chosen)] & warp.alive & ~chosen;
            bool waits = missing && !must_go_on;
            warp.waiting = waits ? warp.waiting | chosen : warp.waiting & ~chosen;
            move(chosen, waits ? at : at + 1);
            if (!waits) op.run(op, warp, chosen);
        }
        return;
    }
    move(lanes, at);
}

static void run_to_barrier(const Kernel &kernel, Warp &warp)
{
    while (Mask free = warp.alive & ~warp.at_barrier) {
        Mask ready = free & ~warp.waiting, candidates = ready ? ready : free;
        int at = earliest(warp, candidates);
        Mask lanes = lanes_at(warp, candidates, at);
        run_together(kernel, warp, lanes, at, earliest(warp, ready & ~lanes), !ready);
    }
}

static void start(Warp &warp, unsigned first_thread, Dim3 grid, Dim3 block, Dim3 place)
{
    unsigned count = std::min<unsigned>(LANES, block.x * block.y * block.z - first_thread);
    warp.alive = ~Mask() >> (LANES - count), warp.at_barrier = warp.waiting = 0;
    for (unsigned lane = 0; lane < count; lane++) {
        unsigned thread = first_thread + lane;
        const unsigned values[] = {thread % block.x,
                                   thread / block.x % block.y,
                                   thread / block.x / block.y,
                                   block.x,
                                   block.y,
                                   block.z,
                                   place.x,
                                   place.y,
                                   place.z,
                                   grid.x,
                                   grid.y,
                                   grid.z,
                                   lane,
                                   (1u << lane) - 1};
        for (int special = TID; special <= LANEMASK_LT; special++)
            warp.registers[special][lane] = values[special];
        warp.next[lane] = 0;
    }
}

void launch(const Kernel &kernel, Dim3 grid, Dim3 block, size_t shared, void **arguments)
{
    size_t threads = size_t(block.x) * block.y * block.z;
    REQUIRE(threads > 0 && threads <= 1024 && block.z <= 64, INVALID_CONFIGURATION);
    REQUIRE(grid.x > 0 && grid.y > 0 && grid.z > 0 && grid.y <= 65535 && grid.z <= 65535, INVALID_CONFIGURATION);
    REQUIRE(grid.x <= INT_MAX, INVALID_CONFIGURATION);
    REQUIRE(shared + std::max(kernel.shared_size, kernel.needs.shared) <= STATIC_SHARED, INVALID_CONFIGURATION);
    REQUIRE(int(threads) <= kernel.needs.most_threads(), OUT_OF_RESOURCES);

    thread_local Block state;
    thread_local std::vector<uint64_t> memory[LANES]; // each warp's registers, then its local memory
    state.shared.resize(STATIC_SHARED + shared);
    state.parameters.resize(kernel.parameters_size);
    for (auto [offset, size] : kernel.parameters)
        memcpy(&state.parameters[offset], *arguments++, size);

    for (size_t number = 0; number < size_t(grid.x) * grid.y * grid.z; number++) {
        Dim3 place{unsigned(number % grid.x), unsigned(number / grid.x % grid.y), unsigned(number / grid.x / grid.y)};
        std::fill_n(state.shared.begin(), kernel.shared_size, POISON);
        std::fill_n(state.shared.begin() + STATIC_SHARED, shared, POISON);
        std::vector<Warp> held; // at a barrier. A warp that ends leaves its memory to the next
        for (unsigned first = 0; first < threads; first += LANES) {
            auto &own = memory[held.size()];
            own.resize(std::max(own.size(), LANES * (kernel.registers + kernel.local_size / 8)));
            Warp warp{&state, (Row *)own.data(), (const Row *)kernel.constants.data(),
                      (char *)&own[LANES * kernel.registers - 1] + 8, kernel.local_size};
            start(warp, first, grid, block, place);
            run_to_barrier(kernel, warp);
            if (warp.alive) held.push_back(warp);
        }
        while (!held.empty()) {
            state.all = std::exchange(state.all_so_far, true);
            for (Warp &warp : held)
                warp.at_barrier = 0, run_to_barrier(kernel, warp);
            std::erase_if(held, [](const Warp &warp) { return !warp.alive; });
        }
    }
}
