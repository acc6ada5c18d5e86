//! Static checks of AMD GCN kernels.
