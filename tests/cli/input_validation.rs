//! What descriptions and validators make of stored and generated inputs.
