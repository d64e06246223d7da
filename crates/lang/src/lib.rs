//! Amounts, names, the rule language and diagnostics.
