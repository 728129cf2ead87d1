"""Made-up projects of any size, each of a shape on which a careless search takes quadratic time."""

Files = dict[str, str]


def leaking_fields(count: int) -> Files:
    """Structs with a leaking field of one name."""
    body = "{\n  int a;\n  ncclResult_t status;\n  void reset() {\n    status = {};\n  }\n};\n"
    structs = "".join(f"struct S{number} {body}" for number in range(count))
    return {"a.h": f"#if WITH_NCCL\n#include <nccl.h>\n#endif\n{structs}"}


def same_names(count: int) -> Files:
    """Folders with headers and classes of the same names."""
    header = (
        "#pragma once\ntemplate <class T> struct B { int count; };\n"
        "template <class T> struct D : B<T> { int f() { return count; } };\n"
    )
    folder = {"util.h": header, "main.cpp": '#include "util.h"\n'}
    return {f"d{number}/{name}": text for number in range(count) for name, text in folder.items()}


def device_headers(count: int) -> Files:
    """Device headers that one host source includes."""
    headers = {
        f"k{number}.h": f"#pragma once\n__global__ void k{number}(int* p) {{ p[threadIdx.x] = 1; }}\n"
        f"inline int h{number}() {{ return 1; }}\n"
        for number in range(count)
    }
    return headers | {"main.cpp": "".join(f'#include "{name}"\n' for name in headers)}
