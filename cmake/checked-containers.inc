// Read before each source when _GLIBCXX_DEBUG checks the containers' iterators, as Microsoft's debug library does. That
// changes their layout, and the system's libraries were compiled without it.
#include <algorithm>
#include <cassert>
#include <cstring>
#include <map>
#include <string>
#include <vector>

// These headers share vectors with their libraries, so they get the plain one that the checked one wraps.
#define vector __cxx1998::vector
#include <assimp/IOSystem.hpp>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>
#undef vector

// toml++ can do without its library.
#undef TOML_HEADER_ONLY
#undef TOML_SHARED_LIB
