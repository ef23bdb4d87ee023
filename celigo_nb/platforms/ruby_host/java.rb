# Java as JRuby shows it to a script: maps and lists that are also Ruby's, and packages to name them by.

module ScriptHook; end

module SnapHost
  class NoSuchElementException < StandardError; end

  # JRuby gives each Java method its Ruby spellings: hasNext is has_next and has_next?.
  module JavaNames
    def add_ruby_names
      public_instance_methods(false).each do |name|
        snake = name.to_s.gsub(/[A-Z]/) { |capital| "_#{capital.downcase}" }
        spellings = [snake]
        spellings += ["#{snake}?", "#{snake.delete_prefix('is_')}?"] if snake.start_with?("is_", "has_", "contains")
        spellings.each { |spelling| alias_method spelling, name unless method_defined?(spelling) }
      end
    end
  end

  # Makes anything with hasNext and next enumerable.
  module Cursor
    include Enumerable

    def each
      return to_enum unless block_given?

      yield self.next while hasNext
    end
  end

  class JavaIterator
    extend JavaNames
    include Cursor

    def initialize(items)
      @remaining = [*items]
    end

    def hasNext
      !@remaining.empty?
    end

    def next
      hasNext ? @remaining.shift : raise(NoSuchElementException, "The iterator has no more elements.")
    end

    add_ruby_names
  end

  class ArrayList < Array
    extend JavaNames

    def initialize(source = 0)
      source.is_a?(Integer) ? super() : super(source.to_a)
    end

    def add(index = size, item)
      addAll(index, [item])
    end

    def addAll(index = size, items)
      added = items.to_a
      self[checked(index, 1), 0] = added
      !added.empty?
    end

    def get(index)
      self[checked(index)]
    end

    def set(index, item)
      get(index).tap { self[index] = item }
    end

    def remove(item)
      return delete_at(checked(item)) if item.is_a?(Integer)

      include?(item).tap { |found| delete_at(index(item)) if found }
    end

    def indexOf(item)
      index(item) || -1
    end

    def iterator
      JavaIterator.new(self)
    end

    def toArray
      Array.new(self)
    end

    alias contains include?
    alias isEmpty empty?
    add_ruby_names

    private

    def checked(index, spare = 0)
      return index if index >= 0 && index < size + spare

      raise IndexError, "Index #{index} is out of bounds for length #{size}."
    end
  end

  # A copy of a map's keys, values or entries. In Java a removal would reach the map, so here it is refused.
  class MapView < ArrayList
    def remove(*)
      raise TypeError, "Removing through keySet, values or entrySet is not simulated. Remove from the map."
    end

    alias clear remove
  end

  class Entry
    extend JavaNames
    attr_reader :key, :value

    def initialize(owner, key)
      @owner, @key, @value = owner, key, owner[key]
    end

    def setValue(value)
      @owner.put(key, @value = value)
    end

    alias getKey key
    alias getValue value
    add_ruby_names
  end

  class HashMap < Hash
    extend JavaNames

    def initialize(source = 0, _load_factor = nil)
      super()
      update(source) unless source.is_a?(Integer)
    end

    def put(key, value)
      self[key].tap { self[key] = value }
    end

    def putIfAbsent(key, value)
      self[key].nil? ? put(key, value) : self[key]
    end

    def keySet
      MapView.new(keys)
    end

    def values
      MapView.new(super)
    end

    def entrySet
      MapView.new(keys.map { |key| Entry.new(self, key) })
    end

    alias get []
    alias getOrDefault fetch
    alias putAll update
    alias remove delete
    alias containsKey key?
    alias containsValue value?
    alias isEmpty empty?
    add_ruby_names
  end

  class LinkedHashMap < HashMap; end

  class MissingJavaClass < StandardError; end

  # A module, so that both java.util.HashMap and Java::JavaUtil::HashMap work.
  class JavaPackage < Module
    CLASSES = {
      "com.snaplogic.scripting.language.ScriptHook" => ScriptHook,
      "java.util.ArrayList" => ArrayList,
      "java.util.HashMap" => HashMap,
      "java.util.LinkedHashMap" => LinkedHashMap,
      "java.util.NoSuchElementException" => NoSuchElementException
    }.freeze

    def self.java_class(name)
      CLASSES.fetch(name) do
        details = { feature: "The Java class #{name}", effect: "the script threw where it used it" }
        Journal.write("finding", "not-simulated", details)
        raise MissingJavaClass, "The Java class #{name} is not simulated. These are: #{CLASSES.keys.join(', ')}."
      end
    end

    def initialize(path)
      super()
      @path = path
    end

    def to_s
      @path
    end

    def const_missing(name)
      JavaPackage.java_class("#{@path}.#{name}")
    end

    def method_missing(name, *)
      return super if name.to_s.start_with?("to_")

      name.match?(/\A[A-Z]/) ? const_missing(name) : JavaPackage.new("#{@path}.#{name}")
    end
  end
end

module Java
  def self.const_missing(name)
    SnapHost::JavaPackage.new(name.to_s.gsub(/(?<=.)(?=[A-Z])/, ".").downcase)
  end
end

%w[java javax com org].each do |root|
  Kernel.define_method(root) { SnapHost::JavaPackage.new(root) }
  Kernel.send(:private, root)
  Java.send(:define_singleton_method, root) { SnapHost::JavaPackage.new(root) }
end

module Kernel
  private

  def java_import(*classes)
    home = is_a?(Module) ? self : Object
    classes.flatten.map do |named|
      found = SnapHost::JavaPackage::CLASSES.value?(named) ? named : SnapHost::JavaPackage.java_class(named.to_s)
      short = found.name.split("::").last
      home.const_defined?(short, false) ? found : home.const_set(short, found)
    end
  end

  alias import java_import
end

$LOADED_FEATURES << "java.rb"
