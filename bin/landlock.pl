# Restricts itself with Landlock, and then becomes a program. The numbers are those of linux/landlock.h and of the table of
# system calls. Its first arguments are the numbers of prctl, openat and close, which differ between processors.
#
# It starts with no variables of the program's, since one such as LD_PRELOAD would run code here. Its orders come on
# descriptor 3, each ended by a NUL: "list PATH", "read PATH", "write PATH", "make PATH", "enter PATH",
# "set NAME=VALUE" and "arg TEXT", and at last "go". If they end sooner, no program starts. With "probe" as a further
# argument, it only prints the version of the kernel's interface that it could enforce.
my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF, $PATH_BENEATH, $NO_NEW_PRIVS, $O_PATH) = (444, 445, 446, 1, 38, 010000000);
my ($EXECUTE, $WRITE_FILE, $READ_FILE, $READ_DIR, $TRUNCATE, $IOCTL_DEV) = map { 1 << $_ } 0, 1, 2, 3, 14, 15;
my ($E2BIG, $EINVAL, $AT_FDCWD) = (7, 22, -100);
my ($prctl, $openat, $close, $probe) = @ARGV;

sub fail {
  print STDERR "Baton could not $_[0]: ", $! == $E2BIG ? "its arguments are too long. Pass long text on stdin." : $!, "\n";
  exit 125;
}

# Versions 2, 3 and 5 each added the next bit.
my $version = syscall($CREATE_RULESET, 0, 0, 1);
$version > 0 or fail("use Landlock");
my $all = (1 << ($version >= 5 ? 16 : $version >= 3 ? 15 : 12 + $version)) - 1;
my %rights = (list => $READ_DIR, read => $EXECUTE | $READ_FILE | $READ_DIR, write => $all);
my $ruleset = syscall($CREATE_RULESET, my $handled = pack("Q", $all), 8, 0);
$ruleset >= 0 or fail("use Landlock");

sub allow {
  syscall($ADD_RULE, $ruleset, $PATH_BENEATH, my $rule = pack("Ql", @_), 0) == 0;
}

# Perl's own way to open a file takes twice as many system calls.
sub grant {
  my ($rights, $path) = @_;
  my $file = syscall(0 + $openat, $AT_FDCWD, $path, $O_PATH);
  # What has just been removed needs no grant.
  return if $file < 0;
  # Nor does what has just been swapped for a link, which could lead anywhere.
  if ($path eq "/proc/self" or readlink("/proc/self/fd/$file") eq $path) {
    # The kernel refuses a folder's rights for a file.
    my $of_file = $rights & ($EXECUTE | $WRITE_FILE | $READ_FILE | $TRUNCATE | $IOCTL_DEV);
    allow($rights, $file) or $! == $EINVAL and (!$of_file or allow($of_file, $file)) or fail("grant $path");
  }
  syscall(0 + $close, $file);
}

sub restrict {
  syscall(0 + $prctl, $NO_NEW_PRIVS, 1, 0, 0, 0) == 0 or fail("drop privileges");
  syscall($RESTRICT_SELF, $ruleset, 0) == 0 or fail("confine the program");
}

if ($probe) {
  restrict();
  print $version;
  exit;
}

my @program;
open(my $orders, "<&=", 3) or fail("read its orders");
$/ = "\0";
while (1) {
  my $order = <$orders>;
  exit 125 unless defined $order and chomp $order;
  last if $order eq "go";
  my ($verb, $text) = split / /, $order, 2;
  if ($verb eq "arg") {
    push @program, $text;
  } elsif ($verb eq "set") {
    my ($name, $value) = split /=/, $text, 2;
    $ENV{$name} = $value;
  } elsif ($verb eq "make") {
    mkdir $text, 0700 or fail("make $text");
    grant($all, $text);
  } elsif ($verb eq "enter") {
    chdir $text or fail("enter $text");
  } else {
    grant($rights{$verb}, $text);
  }
}
close $orders;
restrict();
exec { $program[0] } @program or fail("start $program[0]");
