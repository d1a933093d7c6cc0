// Loops, multiclasses, conditions, sets, scopes and the preprocessor.
#define FIRST
#ifdef FIRST
def Kept;
#ifndef FIRST
this is "never read
#else
def KeptToo;
#endif
#else
def Dropped;
#endif

/* Comments /* nest */ here. */
class Item<int n, string label = "item" # n> { int number = n; string text = label; }
class Tagged { string tag = "none"; }
class Named { string own = NAME; }

foreach i = 1...3 in
  def Up#i : Item<i>;
foreach i = {3-1, 7} in {
  defvar twice = !mul(i, 2);
  def Down#i : Item<twice, label = "d">;
  foreach word = ["a", "b"] in def Pair_#word#i : Item<i, word>, Named;
}
foreach row = [[1, 2], [3]] in
  foreach i = row in
    if !eq(i, 1) then def One : Item<i>;
    else if !eq(i, 2) then { def Two : Item<i>; def : Item<20>, Named; }
    else def Many#i : Item<i>;
foreach i = []<int> in def Never#i;
foreach i = [1, 2] in def : Item<i>, Named;

multiclass Sized<int base, int step = !add(base, 1)> {
  def _small : Item<base>, Named;
  def Big#NAME : Item<!add(base, step)>;
  let number = 0 in def _zero : Item<base>;
  assert !gt(base, 0), "base must be positive";
}
multiclass Family<list<int> sizes> : Sized<1> {
  foreach n = sizes in defm _#n : Sized<n>;
  if !gt(!size(sizes), 1) then def _several : Item<!size(sizes)>;
  defvar first = !head(sizes);
  def "" : Item<first>;
  def _peer { Item peer = !cast<Item>(NAME # "_small"); int seen = peer.number; }
}
defm Box : Sized<2>;
defm Bag : Family<[4, 5]>, Tagged;
defm : Sized<3, step = 9>;
let text = "outer" in {
  defm Let : Sized<6>;
  let number = 99, text = "inner" in def Both : Item<1>;
}

defset list<Item> Members = {
  def M1 : Item<1>;
  foreach i = [2, 3] in def M#i : Item<i>;
}
def Total { int sum = !foldl(0, Members, sum_, each, !add(sum_, each.number)); }

deftype Numbers = list<int>;
defvar primes = [2, 3, 5];
def Typed { Numbers values = primes # [7]; }
assert !eq(Total.sum, 6), "the members are summed";

// Fields are read after every let.
class Late { int base = 1; int derived = !add(base, 1); string shown = "is " # derived; }
def Rebased : Late { let base = 10; }
class Forward;
class Linked<Forward f> { Forward next = f; }
class Forward { int depth = 0; }
def Self : Forward { Forward me = Self; }
def Link : Linked<Self>;
class Factorial<int n> { int value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.value)); }
def Five { int value = Factorial<5>.value; defvar local = 2; int more = !add(value, local); }
class 2D<int n = ?> { int size = n; }
def 3Wide : 2D<?>;
