// Every operator, on known values and again on values that arrive late.
def op; def other;
class Base { int id = 0; }
class Derived : Base { int extra = 1; }
def B : Base; def D : Derived;

class Numbers<int a, int b> {
  list<int> sums = [!add(a, b, 1), !sub(a, b), !mul(a, b, 2), !div(a, b), !div(!sub(0, a), b)];
  list<int> logic = [!and(a, b), !or(a, b, 8), !xor(a, b), !not(a), !not(0), !logtwo(b)];
  list<int> shifts = [!shl(a, b), !sra(!sub(0, a), 1), !srl(!sub(0, a), 60), !shl(1, 63)];
  list<bit> order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, a), !gt(a, b), !ge(a, b)];
  string sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive");
  int chosen = !if(!gt(a, b), a, b);
  list<list<int>> ranges = [!range(b), !range(b, a), !range(a, 0, -3), !range([5, 6])];
  list<int> literals = [0x1F, !add(0b101, 0), -7, +7, 0xFFFFFFFFFFFFFFFF];
}
def N1 : Numbers<7, 2>;
def N2 : Numbers<-9, 4>;

class Strings<string s> {
  list<string> made = [!strconcat(s, "-", s), s # 1 # op, !toupper(s), !tolower(s),
                       !substr(s, 1), !substr(s, 1, 2), !subst("l", "L", s), !cast<string>(12),
                       !interleave([s, "x"], ", "), !interleave([1, 2], s), "a" "b\t\"\\\n"];
  list<int> found = [!find(s, "l"), !find(s, "l", 3), !find(s, "z"), !size(s), !empty(s)];
  list<bit> order = [!lt(s, "Z"), !eq(s, "Hello")];
  code block = [{ keeps "this"
  as is }] # s;
  list<string> shown = [!repr(s), !repr([1, 2]), !repr((op 1:$a))];
}
def S : Strings<"Hello">;
def Shown { string text = !repr(D); }

class Lists<list<int> l> {
  list<int> joined = !listconcat(l, [9], l);
  list<int> pasted = l # [0];
  list<int> splat = !listsplat(!head(l), 3);
  list<int> rest = !tail(l);
  list<int> fewer = !listremove(l, [2]);
  list<string> mapped = !foreach(x, l, "n" # x);
  list<list<int>> table = !foreach(x, l, !foreach(y, l, !mul(x, y)));
  list<int> odd = !filter(x, l, !and(x, 1));
  int folded = !foldl(0, l, sum, x, !add(sum, x));
  int second = l[1];
  list<int> slices = l[0...1] # l[2, 0] # l[1,] # l[2-1];
  list<int> facts = [!size(l), !empty(l), !empty([]<int>)];
}
def L : Lists<[1, 2, 3]>;

class Dags<dag d> {
  dag joined = !con(d, (op "last":$z));
  dag built = !dag(op, [1, 2], ["a", ?]);
  dag unnamed = !dag(op, [1, 2], ?);
  dag headed = !setdagop(d, other);
  dag changed = !setdagname(!setdagarg(d, "x", 5), 1, "renamed");
  dag mapped = !foreach(x, (op B, (op B)), !subst(B, D, x));
  dag rebuilt = (!getdagop(d) 0);
  int first = !getdagarg<int>(d, 0);
  Base named = !getdagarg<Base>(d, "y");
  string label = !getdagname(d, 1);
  list<int> facts = [!size(d), !empty(d)];
  dag labelled = (op:$self $bare, [1], (other));
}
def G : Dags<(op 1:$x, D:$y)>;

class Records<Base r, string name> {
  list<int> tests = [!isa<Derived>(r), !isa<Base>(r), !exists<Base>(name), !exists<Derived>("B"),
                     !eq(r, D), !ne(r, D)];
  int extra = !if(!isa<Derived>(r), !cast<Derived>(r).extra, -1);
  Base swapped = !subst(B, D, r);
  string text = !cast<string>(r);
}
def R1 : Records<B, "D">;
def R2 : Records<D, "Missing">;

class Encoded<bits<4> code_, int n> {
  bits<8> word;
  let word{7-4} = code_;
  let word{3...1} = n;
  bits<2> low = code_{1, 0};
  bits<6> mixed = {code_, 1, 0};
  bit top = code_{3};
  int number = code_;
  bits<3> fromInt = 13{2-0};
  bits<2> operand;
  bits<4> open = {operand, 0b11};
  field bits<2> spare;
}
def E1 : Encoded<0b1010, 5>;
let word<0> = 1 in def E2 : Encoded<3, 2>;
