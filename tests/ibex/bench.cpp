/* Ibex on a memory that answers each request in the next cycle. Python calls this library. */
#include <cstdint>
#include <cstring>

#include "Vtop.h"

namespace
{

constexpr unsigned FETCH_ENABLED = 0x5;
constexpr unsigned CURRENT_PC_WORD = 4; /* Of crash_dump_o: the instruction being executed. */
constexpr uint32_t VECTOR_BYTES = 0x80; /* Traps go there, and the core starts after them. */

/* simulation.py declares the same layouts. */
struct Region {
    uint8_t *bytes;
    uint32_t address, size;
};

struct Run {
    const Region *regions;
    uint32_t region_count, boot, function, return_address, end;
    uint64_t limit;
};

enum : int64_t {
    TRAPPED = -1,
    OVER_LIMIT = -2
};

uint8_t *word_at(const Run &run, uint32_t address)
{
    for (uint32_t i = 0; i < run.region_count; i++) {
        if (address - run.regions[i].address < run.regions[i].size) {
            return run.regions[i].bytes + ((address & ~3U) - run.regions[i].address);
        }
    }
    return nullptr;
}

uint32_t value_of(const uint8_t *word)
{
    uint32_t value = 0;

    if (word != nullptr) {
        std::memcpy(&value, word, sizeof value);
    }
    return value;
}

void tick(Vtop &core, const Run &run)
{
    bool fetches = core.instr_req_o != 0;
    bool accesses = core.data_req_o != 0;
    const uint8_t *code = fetches ? word_at(run, core.instr_addr_o) : nullptr;
    uint8_t *data = accesses ? word_at(run, core.data_addr_o) : nullptr;

    for (unsigned i = 0; data != nullptr && core.data_we_o != 0 && i < 4; i++) {
        if ((core.data_be_o >> i & 1) != 0) {
            data[i] = static_cast<uint8_t>(core.data_wdata_o >> 8 * i);
        }
    }
    core.clk_i = 1;
    core.eval();
    core.instr_rvalid_i = fetches;
    core.instr_rdata_i = value_of(code);
    core.instr_err_i = fetches && code == nullptr;
    core.data_rvalid_i = accesses;
    core.data_rdata_i = value_of(data);
    core.data_err_i = accesses && data == nullptr;
    core.clk_i = 0;
    core.eval();
}

} // namespace

/*
 * Run from reset until the instruction at `end`. Returns the cycles from the start of the first
 * instruction of `function` to the start of that at `return_address`.
 */
extern "C" int64_t ibex_run(const Run *run)
{
    VerilatedContext context;
    context.threads(1);
    Vtop core(&context);
    int64_t entered = -1;
    int64_t returned = -1;

    core.boot_addr_i = run->boot;
    core.fetch_enable_i = FETCH_ENABLED;
    core.instr_gnt_i = core.data_gnt_i = 1;
    for (unsigned level : {1, 0, 0}) {
        core.rst_ni = level;
        tick(core, *run);
    }
    core.rst_ni = 1;
    for (int64_t cycle = 0; cycle < static_cast<int64_t>(run->limit); cycle++) {
        tick(core, *run);
        uint32_t pc = core.crash_dump_o[CURRENT_PC_WORD];
        if (pc - run->boot < VECTOR_BYTES) {
            return TRAPPED;
        }
        if (pc == run->end) {
            return returned - entered;
        }
        if (pc == run->function && entered < 0) {
            entered = cycle;
        }
        if (pc == run->return_address && returned < 0) {
            returned = cycle;
        }
    }
    return OVER_LIMIT;
}
