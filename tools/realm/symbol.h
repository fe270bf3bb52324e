/* Names for functions of the running program. */
#ifndef REALM_SYMBOL_H
#define REALM_SYMBOL_H

#include <string>

namespace adapter
{

/* The demangled name without its parameters, or "FILE+0xOFFSET" where the file is stripped. */
std::string function_name(const void *function);

} // namespace adapter

#endif
