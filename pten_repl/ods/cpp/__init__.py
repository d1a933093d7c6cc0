"""The C++ expressions inside ODS records, evaluated over our IR. No C++ is ever run."""
