load_from:
  - python_module:
      module_name: eurobench_dagster.definitions
      location_name: eurobench
