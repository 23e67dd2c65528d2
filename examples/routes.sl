# Airline routes in the United States in 2008. examples/README.md says where the data comes from.
miles = read("examples/routes.csv", row="origin", col="destination", value="miles")
flights = read("examples/routes.csv", row="origin", col="destination", value="flights")

# With min for the sum and + for the product, a matrix product finds shortest two-leg trips.
two_legs = miles min.+ miles

{
    "Two-leg trips": nnz(two_legs),
    "Miles from Boston to Honolulu": two_legs["BOS", "HNL"],
    "Its stopover": via(miles, miles, "min.+")["BOS", "HNL"],
    "Most departures": top(sum(flights, axis="rowwise"), 5),
}
