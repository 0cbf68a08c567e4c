# Copy this to .github/workflows/model.yml in the repository that holds your model.
name: Model
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    timeout-minutes: 60
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      # requirements.txt has two lines: `pytest`, and `nldebug @ git+ADDRESS` or a wheel's path.
      # The built-in engine needs neither Java nor NetLogo.
      - run: pip install -r requirements.txt

      - name: Tests
        run: pytest --model-engine builtin --junitxml tests.xml

      - name: Hunt over seeds and parameters
        run: >
          nldebug experiment shop.nlogo --engine builtin --experiment tills --seed 1
          --assert 'arrived = served + count customers' --timeout 60
          --junit hunt.xml --csv results.csv --plot results.png

      - name: Compare with the branch that this would be merged into
        if: github.event_name == 'pull_request'
        run: |
          git worktree add "$RUNNER_TEMP/base" "origin/$GITHUB_BASE_REF"
          nldebug compare "$RUNNER_TEMP/base/shop.nlogo" shop.nlogo --engine builtin --seed 1 \
            --distribution --report mean-wait --report 'count customers' --html comparison.html

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            *.xml
            results.*
            comparison.html
