format_version: '2.0'
input_files: wrap.c
properties:
  - property_file: unreach-call.prp
    expected_verdict: false
  - property_file: valid-memsafety.prp
    expected_verdict: true
options:
  language: C
  data_model: ILP32
