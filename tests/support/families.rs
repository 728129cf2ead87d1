//! One header with a finding of every built-in codemod that is on by default, bar the lesser remedies.

use super::Project;

pub const SETTINGS: &str = "standard = 17\n\n[[feature]]\nname = \"nccl\"\ncondition = \"WITH_NCCL\"\n";

/// A stand-in for `nccl.h`. One from outside the project might define CUDA's qualifiers, and leave them unjudged.
pub const LIBRARY: &str = "#pragma once\ntypedef struct ncclComm* ncclComm_t;\ntypedef struct ncclWindow* ncclWindow_t;\n\
    typedef struct { char bytes[8]; } ncclUniqueId;\ninline int ncclGroupEnd() { return 0; }\n";

/// Its tokens are apart wherever a test may put something between them.
pub const HEADER: &str = "#pragma once
#include <nccl.h>

// NOTE
struct Buffer {
  int size ;
  ncclWindow_t window ;
  ncclUniqueId id ;
} ;

// NOTE
inline void flush ( int ranks ) {
  if ( ranks > 1 ) {
    ncclGroupEnd ( ) ; // NOTE
  }
}

template < class T > struct Base { T total ; } ;
template < class T > struct Ring : Base < T > {
  Ring < T > ( int ) ;
  void run ( T & prims ) {
    /* NOTE */ T :: Item item = total ;
    prims . process < int > ( item ) ;
    T :: template reset ( item ) ;
  }
} ;

__host__ __device__ inline int twice ( int n ) { return 2 * n ; }

// NOTE
__global__ void scale ( int * data ) {
  data [ blockIdx . x ] = 2 ;
}
";

impl Project {
    /// Has the header under the given name, and a host source that includes it.
    pub fn with_header(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let project = Self::new(&[("cxxmend.toml", SETTINGS), ("main.cpp", &format!("#include \"{name}\"\n"))]);
        project.write("sdk/nccl.h", LIBRARY);
        project.write(name, bytes);
        project
    }

    /// The codemod and the message of each finding, in order.
    pub fn findings(&self) -> Vec<String> {
        let report = self.run(&["check", "--format", "json"]).json();
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|finding| format!("{}: {}", finding["codemod"], finding["message"])).collect()
    }
}
