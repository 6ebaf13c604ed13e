hector_part(parity SOURCES parity.cpp USES hector_sharing)

add_executable(hector-parity main.cpp)
target_link_libraries(hector-parity PRIVATE hector_parity hector_frontend hector_report hector_modules)
