// Lets Python's other threads run while a network is evaluated on a CPU.
//
// Only the nodes' own work is done without the GIL. Setting the network up, and taking its inputs
// and giving its results, touch objects that clones share. And since the GIL made each call whole,
// whatever changes weights first waits for the passes that are under way.
#include "forward.h"
#include "python.h"
#include "takeovers/linux/passes.h"
#include "takeovers/support.h"
#include <pthread.h>
#include <unistd.h>

namespace {

// With less to do, getting the GIL back would cost a thread more than the others gain.
constexpr size_t WORTH_RELEASING = 100000; // numbers, in all of a network's values and weights

std::atomic<int> computing; // passes that are working without the GIL
std::atomic<int> away;      // those, and the ones that are waiting to get it back
std::atomic<int> writers;   // while there is one, no pass releases the GIL

enum class Call { NONE, PREDICTION, TRAINING };
thread_local Call pythons_call = Call::NONE;

// A lock would be of no use to a forked child.
void wait_for_none(const std::atomic<int> &count)
{
    while (count > 0)
        usleep(50);
}

// A child must not inherit a lock that a pass holds inside one of the libraries.
[[gnu::constructor]] void prepare_for_forks()
{
    pthread_atfork([] { wait_for_none(computing); }, nullptr, [] { away = computing = 0; });
}

class Gil {
    void *released = nullptr;

public:
    void release()
    {
        if (released || writers > 0)
            return;
        away++;
        computing++;
        released = PyEval_SaveThread();
    }

    void take_back()
    {
        if (!released)
            return;
        computing--;
        PyEval_RestoreThread(std::exchange(released, nullptr));
        away--;
    }

    ~Gil() { take_back(); }
};

void start_writing()
{
    writers++;
    if (away == 0)
        return;
    void *released = PyEval_SaveThread();
    wait_for_none(away);
    PyEval_RestoreThread(released);
}

struct Writing {
    Writing() { start_writing(); }
    ~Writing() { writers--; }
};

bool calls_python(const ComputationNodeBase &node) { return node.is_a("UserDefinedV2Function"); }

bool changes_what_clones_share(const Nodes &nodes, Call call)
{
    auto writes = [&](const ComputationNodeBase &node) {
        return node.is_a("AssignNode") ||
               (call == Call::TRAINING && node.is_a("BatchNormalization"));
    };
    return std::any_of(nodes.begin(), nodes.end(),
                       [&](const NodePtr &x) { return any_within(x, writes); });
}

} // namespace

extern "C" {

// The extension's one call of Function::Forward comes here, and so this thread has the GIL.
std::shared_ptr<::CNTK::BackPropState>
cntk_env_forward(::CNTK::Function *function, const ::CNTK::Values &arguments,
                 ::CNTK::Values &outputs, const ::CNTK::DeviceDescriptor &device,
                 const ::CNTK::Variables &roots, const ::CNTK::Variables &excluded)
{
    Call call = roots.empty() ? Call::PREDICTION : Call::TRAINING;
    Meanwhile told(pythons_call, device.is_gpu ? Call::NONE : call);
    return function->Forward(arguments, outputs, device, roots, excluded);
}

// Python calls these two with the GIL. The second is for its end, when the libraries are unloaded.
void *cntk_env_call_as_writer(void *function, void *arguments)
{
    Writing writing;
    return PyObject_CallObject(function, arguments);
}

void cntk_env_keep_the_gil() { start_writing(); }

} // extern "C"

void run_sharing_the_gil(const Nodes &nodes, const Action &forward)
{
    Call call = std::exchange(pythons_call, Call::NONE); // a user's function may run other networks
    std::optional<Writing> writing;
    if (call != Call::NONE && changes_what_clones_share(nodes, call))
        writing.emplace();
    bool is_worth_it = call != Call::NONE && numbers_in(nodes) >= WORTH_RELEASING;
    Gil gil;
    for (const NodePtr &node : nodes) {
        if (is_worth_it && !any_within(node, calls_python))
            gil.release();
        else
            gil.take_back();
        forward(node);
    }
}
