//! The inline syntax: the body of `gcn_kernel!`.
