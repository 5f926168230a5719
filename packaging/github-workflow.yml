# Tests a CUDA project on a runner without a GPU. Copy it to .github/workflows/, and set the
# repository variable LOCKSTEP_WHEEL to the address of Lockstep's wheel for x86-64.
name: CUDA tests
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Install Lockstep
        env:
          WHEEL: ${{ vars.LOCKSTEP_WHEEL }}
        run: |
          python3 -m venv "$RUNNER_TEMP/lockstep"
          "$RUNNER_TEMP/lockstep/bin/pip" install "$WHEEL"
          eval "$("$RUNNER_TEMP/lockstep/bin/lockstep" env)"
          echo "CUDA_HOME=$CUDA_HOME" >> "$GITHUB_ENV"
          echo "$CUDA_HOME/bin" >> "$GITHUB_PATH"

      - name: Test
        run: |
          cmake -S . -B build
          cmake --build build
          ctest --test-dir build --output-on-failure

      - name: Test again, watching for races and memory faults
        run: |
          cmake -S . -B checked -DCMAKE_CUDA_FLAGS=--check
          cmake --build checked
          ctest --test-dir checked --output-on-failure
