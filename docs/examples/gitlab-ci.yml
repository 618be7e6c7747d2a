# Gates each merge request, and keeps the results of the default branch in the cache.
# Copy it into .gitlab-ci.yml, and change the two variables.
.bakeoff:
  image: python:3.12
  variables:
    # What pip installs: your project, editable, and bakeoff.
    INSTALL: --editable .[numba]
    # The suite and options, as for `bakeoff run`.
    SELECTION: quick --backend numba --backend scipy
  before_script:
    - echo "$INSTALL" | xargs python -m pip install

bakeoff-gate:
  extends: .bakeoff
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # The first is set only where the pipeline runs on the merged result.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --depth 1 origin "$base"
    - eval "set -- $SELECTION"
    - bakeoff compare "$@" --base "git:$base" --junit reports/junit.xml --markdown reports/summary.md
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml

bakeoff-history:
  extends: .bakeoff
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # One at a time, or two jobs would each save a cache that lacks the other's run.
  resource_group: bakeoff-history
  variables:
    GIT_DEPTH: "0"
  cache:
    key: bakeoff-results
    paths: [results/]
    when: always
  script:
    - eval "set -- $SELECTION"
    - bakeoff run "$@" || failed=$?
    - bakeoff history
    - exit "${failed:-0}"
  artifacts:
    when: always
    paths: [results/, reports/]
