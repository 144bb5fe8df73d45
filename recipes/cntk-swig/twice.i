%module twice
%include <std_string.i>
%inline %{
std::string twice(const std::string &text) { return text + text; }
%}
