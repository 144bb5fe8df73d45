// Reaches NVIDIA's real cuDNN 9, which is the file that this library was loaded in place of.
#include "cudnn.h"
#include <atomic>
#include <dlfcn.h>
#include <map>

void *real_function(const std::string &name)
{
    static void *real_cudnn = [] {
        Dl_info self;
        dladdr((void *)real_descriptor, &self);
        std::string path = self.dli_fname;
        return dlopen(path.insert(path.rfind('/'), "/./.").c_str(), RTLD_LAZY); // see replace.c
    }();
    REQUIRE(real_cudnn && dlsym(real_cudnn, name.c_str()), NOT_INITIALIZED);
    return dlsym(real_cudnn, name.c_str());
}

// There is one of each kind, which is set again and again.
void *real_descriptor(const std::string &kind)
{
    thread_local std::map<std::string, void *> made;
    if (!made[kind]) ((int (*)(void **))real_function("cudnnCreate" + kind + "Descriptor"))(&made[kind]);
    return made[kind];
}

static std::atomic<int> judgements;
void count_judgement() { judgements++; }
API software_gpu_descriptors_judged() { return judgements; }
