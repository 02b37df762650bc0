version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, forbidigo, gocritic, intrange, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^result\.Run\.(Findings|Scores|Curve|Parameters|StandardErrors|Undetermined|Time|Values|Blank|Calibration|Notes)$
          msg: a shelved run leaves it empty; use Run.Score, Run.Timing or Run.Bulk
        - pattern: ^result\.Reading\.(Score|SE|Basis|Blocks|BlockUnit|Subdivision|StationBlocks|Apart|Batches|Failed|Floor|ByStation|Stations)$
          msg: the reading of a shelved run has none; use Reading.Whole
    misspell:
      locale: UK
      mode: restricted
    revive:
      rules:
        - name: exported
          arguments: [disable-checks-on-methods]
        - name: package-comments
        - name: var-naming
        - name: indent-error-flow
        - name: superfluous-else
        - name: context-as-argument
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo] # these make runs, or shelve them
        path: _test\.go$|^(bench|examples|eval|result/internal)/|^experiments/(worker|train|execute)\.go$|^result/(shelf|sample|version1)\.go$
formatters:
  enable: [gofmt]
