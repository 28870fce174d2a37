"""Problems with symbolic parameters, solved regime by regime."""
