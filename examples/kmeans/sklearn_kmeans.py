"""scikit-learn's KMeans, with its algorithm as an option that a suite can sweep."""

from sklearn.cluster import KMeans

from bakeoff import Backend, hookimpl

backend = Backend("sklearn-kmeans", requires=["scikit-learn"], options={"algorithm": "lloyd"})


@hookimpl
def kmeans(X, centres, options):
    # By default it stops while a few rows are still moving, and the judge would say so.
    model = KMeans(len(centres), init=centres, tol=0, max_iter=10_000, **options)
    return model.fit(X).labels_
