# Tests a CUDA project on a runner without a GPU. Copy it to .github/workflows/, and set the
# repository variables LOCKSTEP_URL (a git URL of Lockstep) and LOCKSTEP_COMMIT.
name: CUDA tests
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install the project's tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates cmake git make

      - uses: actions/checkout@v4

      - uses: actions/cache@v4
        id: cache
        with:
          path: /tmp/lockstep-package
          key: lockstep-${{ vars.LOCKSTEP_COMMIT }}

      - name: Build Lockstep's package
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.LOCKSTEP_URL }}
          COMMIT: ${{ vars.LOCKSTEP_COMMIT }}
        run: |
          git clone "$URL" /tmp/lockstep
          git -C /tmp/lockstep checkout "$COMMIT"
          /tmp/lockstep/scripts/build
          mkdir /tmp/lockstep-package
          /tmp/lockstep/packaging/build-deb /tmp/lockstep/build /tmp/lockstep-package

      - name: Install Lockstep
        run: |
          apt-get install --yes /tmp/lockstep-package/lockstep_*.deb
          echo /usr/lib/lockstep/bin >> "$GITHUB_PATH"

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
