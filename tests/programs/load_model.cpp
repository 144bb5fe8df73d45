// load_model FILE: loads a model through CNTK's C++ library, and prints what CNTK says of it.
// The second line names the library whose gather CNTK would call.
// These few declarations stand in for CNTK's headers, which we do not ship.
#include <dlfcn.h>
#include <iostream>
#include <memory>
#include <string>

namespace CNTK {
enum class ModelFormat { CNTKv2 };
struct DeviceDescriptor {
    unsigned number, kind; // both are 0 for the CPU
};
struct Function {
    static std::shared_ptr<Function> Load(const std::wstring &, const DeviceDescriptor &, ModelFormat);
    std::wstring AsString(bool is_shallow) const;
};
} // namespace CNTK

int main(int, char **arguments)
{
    std::string path = arguments[1];
    auto model = CNTK::Function::Load({path.begin(), path.end()}, {0, 0}, CNTK::ModelFormat::CNTKv2);
    Dl_info gather;
    dladdr(dlsym(RTLD_DEFAULT, "_ZN9Microsoft3MSR4CNTK10GatherNodeIfE21ForwardPropNonLoopingEv"), &gather);
    std::wcout << model->AsString(false) << "\n" << gather.dli_fname << std::endl;
}
