//! A pass needs evidence that something was compared.
