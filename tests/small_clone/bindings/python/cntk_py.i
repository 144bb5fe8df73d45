%module cntk_py
%include <std_string.i>
%inline %{
std::string greeting(const std::string &path);
%}
